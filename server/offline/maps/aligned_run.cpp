#include "offline/maps/aligned_run.hpp"

#include "base/error.hpp"
#include "imaging/masks.hpp"
#include "imaging/registration.hpp"
#include "imaging/smoothing.hpp"
#include "offline/motion_table.hpp"
#include "offline/run_motion.hpp"

namespace boldloop {
namespace {

/// Smooths and masks volumes as they come.
class Collector {
 public:
  Collector(const RecordedRun& run, const ModelSpace& space, double fwhm_mm)
      : mask_(&space.mask),
        smooths_(fwhm_mm > 0),
        blur_(Blur::gaussian(space.reference.grid, fwhm_mm / kFwhmPerSigma, Blur::Edge::repeat)),
        result_{Matrix(run.volume_count, space.mask.size()), Image(space.reference.grid),
                std::vector(run.volume_count, true)} {}

  void add(std::uint32_t number, const Image& volume) {
    result_.mean.array() += volume.array();
    if (smooths_) blur_.apply(volume, blurred_);
    const float* values = (smooths_ ? blurred_ : volume).values.data();
    std::ranges::transform(*mask_, &result_.values(number, 0),
                           [values](auto voxel) { return values[voxel]; });
    result_.censored[number] = false;
    last_ = number;
    ++count_;
  }

  AlignedRun finish(const RecordedRun& run) && {
    if (count_ == 0) throw Error("{}: all its volumes are blank. Leave it out.", run.path.string());
    for (Eigen::Index row = 0; row < result_.values.rows(); ++row) {
      if (result_.censored[row]) result_.values.row(row) = result_.values.row(last_);
    }
    result_.mean.array() /= static_cast<float>(count_);
    return std::move(result_);
  }

 private:
  const VoxelList* mask_;
  bool smooths_;
  Blur blur_;
  Image blurred_;
  AlignedRun result_;
  Eigen::Index last_ = 0;
  int count_ = 0;
};

/// With 0 for what is not a number.
std::optional<Image> unless_blank(Image image) {
  if (!std::isfinite(image.array().sum())) image.zero_non_numbers();
  if ((image.array() == 0).all()) return std::nullopt;
  return image;
}

AlignedRun take_as_it_is(const RecordedRun& run, const ModelSpace& space, double fwhm_mm) {
  if (!run.info.grid.same_as(space.reference.grid)) {
    throw Error(
        "{}: its grid is not the first run's, so it is not realigned to it. Leave out --realigned.",
        run.path.string());
  }
  Collector collector(run, space, fwhm_mm);
  const auto source = run.open();
  while (const auto volume = source->next()) {
    if (const auto image = unless_blank(volume->stored.decode(run.info.grid)))
      collector.add(volume->number, *image);
  }
  return std::move(collector).finish(run);
}

AlignedRun realign(const RecordedRun& run, const ModelSpace& space, double fwhm_mm) {
  const Image own = map_reference(run, false);
  Rigid to_own = Rigid::Identity();
  if (own.values != space.reference.values || !own.grid.same_as(space.reference.grid)) {
    const Registration match = register_rigid(space.reference, own);
    if (match.similarity < kSameHeadSimilarity) {
      throw Error(
          "{}: it does not show the reference's or the first run's head (similarity {:.2f}). Leave "
          "it out.",
          run.path.string(), match.similarity);
    }
    to_own = match.fixed_to_moving;
  }
  // Linear interpolation would blur each volume by how far it has moved, and so add noise.
  const Image near = Blur::gaussian(space.reference.grid, fwhm_mm / kFwhmPerSigma,
                                    Blur::Edge::zero)(indicator(space.reference.grid, space.mask));
  const VoxelList needed = voxels_above(near, 0.01F);
  const Points points(space.reference.grid, needed);
  const auto cubic = [&](const Image& volume, const Affine& to_volume) {
    Image image = resample(volume, space.reference.grid, to_volume).image;
    image.array()(needed) = sample_cubic(volume, points.moved(to_volume));
    return image;
  };
  Collector collector(run, space, fwhm_mm);
  const RunMotion found =
      estimate_motion(run, {}, [&](std::uint32_t number, const Image& volume, const Rigid& motion) {
        collector.add(number, cubic(volume, motion * to_own));
      });
  AlignedRun result = std::move(collector).finish(run);
  std::fill_n(result.censored.begin(), found.reference_volume, true);
  for (const auto& motion : found.motion) {
    result.motion.push_back(
        motion.value_or(result.motion.empty() ? HeadMotion() : result.motion.back()));
  }
  return result;
}

}  // namespace

Image map_reference(const RecordedRun& run, bool realigned) {
  if (!realigned) return *find_reference(run, {}).image;
  const auto source = run.open();
  while (const auto volume = source->next()) {
    if (auto image = unless_blank(volume->stored.decode(run.info.grid))) return std::move(*image);
  }
  throw Error("{}: all its volumes are blank. Leave it out.", run.path.string());
}

AlignedRun align_run(const RecordedRun& run, const ModelSpace& space, const MapDataOptions& options,
                     const Path& motion_file) {
  AlignedRun result = options.realigned ? take_as_it_is(run, space, options.fwhm_mm)
                                        : realign(run, space, options.fwhm_mm);
  if (!motion_file.empty()) result.motion = read_motion_table(motion_file, run.volume_count);
  for (std::size_t i = 1; i < result.motion.size(); ++i) {
    if (framewise_displacement_mm(result.motion[i - 1], result.motion[i]) > options.censor_mm)
      result.censored[i] = true;
  }
  return result;
}

}  // namespace boldloop
