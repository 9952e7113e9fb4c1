#include "imaging/anatomical_scan.hpp"

#include "base/error.hpp"
#include "imaging/brain_pair.hpp"
#include "imaging/masks.hpp"
#include "imaging/poses.hpp"
#include "imaging/smoothing.hpp"

namespace boldloop {
namespace {

Brain whole_head(Image t1) {
  constexpr double kSpacingMm = 2;
  t1 = non_negative(std::move(t1));
  const Image image =
      resample(Blur::gaussian(t1.grid, 0.8, Blur::Edge::repeat)(t1), t1.grid.coarsened(kSpacingMm))
          .image;
  return {.image = image,
          .mask = indicator(image.grid, voxels_above(image, image.array().mean() / 2)),
          .known = Image(image.grid, 1)};
}

/// What lies more than a few millimetres outside this brain says nothing about a scan with a skull.
Brain without_surroundings(Brain brain) {
  const Image near = Blur::gaussian(brain.mask.grid, 3, Blur::Edge::zero)(brain.mask);
  brain.known.array() *= (near.array() > 0.2F).cast<float>();
  return brain;
}

/// The centre of the top 8 cm, which neither neck nor slab changes.
Vec3 crown_of(const Image& mask) {
  constexpr float kDepthMm = 80;
  const Image shape = outline(mask);
  const Points points(shape.grid, voxels_above(shape, 0.5F));
  const Eigen::VectorXf on_top =
      (points.matrix().col(2).array() > points.bounds().max().z() - kDepthMm).cast<float>();
  return (points.matrix().transpose() * on_top / on_top.sum()).cast<double>();
}

}  // namespace

AnatomicalScan::AnatomicalScan(const Image& t1, const Brain& epi)
    : head_(whole_head(t1)), from_epi_(Affine::Identity()) {
  constexpr double kLeastSimilarity = 0.3;
  constexpr double kScalpMm = 8;
  constexpr float kOpposite = -1;
  const Brain brain = without_surroundings(epi);
  const BrainPair coarse(brain, head_, 8);
  const BrainPair fine(brain, head_, 4);
  const Vec3 crown = crown_of(epi.mask);
  const Affine centred(
      Eigen::Translation3d(crown_of(head_.mask) - kScalpMm * Vec3::UnitZ() - crown));
  std::vector<Affine> starts{Affine::Identity(), centred};
  for (const double nod_rad : {-0.3, 0.3}) {
    starts.emplace_back(centred * Eigen::Translation3d(crown) *
                        Eigen::AngleAxisd(nod_rad, Vec3::UnitX()) * Eigen::Translation3d(-crown));
  }
  double most = 0;
  for (const Affine& start : starts) {
    if (!start.matrix().allFinite()) continue;
    const Affine pose = coarse.search(start, kOpposite, /*rigid=*/true);
    const double similarity = kOpposite * fine.similarity(Warp(pose));
    if (similarity > most) std::tie(most, from_epi_) = std::tuple(similarity, pose);
  }
  from_epi_ = fine.search(from_epi_, kOpposite, /*rigid=*/true);
  if (const double similarity = kOpposite * fine.similarity(Warp(from_epi_));
      similarity < kLeastSimilarity) {
    throw Error(
        "it matches the EPI with a similarity of {:.2f}, where {} is needed. Check that it is this "
        "person's T1.",
        similarity, kLeastSimilarity);
  }
}

Normalisation AnatomicalScan::normalise(Brain standard, const Brain& epi) const {
  const Affine start =
      from_epi_ * boldloop::normalise(standard, epi, {Freedom::affine}).fixed_to_moving.affine();
  standard = without_surroundings(std::move(standard));
  Normalisation result = refine(standard, head_, start, {.same_contrast = true});
  result.fixed_to_moving = result.fixed_to_moving.then(from_epi_.inverse());
  return result;
}

}  // namespace boldloop
