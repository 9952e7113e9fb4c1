#include "imaging/brain_pair.hpp"

#include <algorithm>

#include "imaging/demons.hpp"
#include "imaging/linear_search.hpp"
#include "imaging/masks.hpp"
#include "imaging/smoothing.hpp"

namespace boldloop {

BrainPair::Layers BrainPair::Layers::of(const Brain& brain, double spacing_mm) {
  constexpr float kFarthestSpreads = 3;
  const Grid& grid = brain.image.grid;
  const double blur_mm = 0.4 * spacing_mm;
  // The rim is left out: there, partial volumes outshine the anatomy.
  Image core = Blur::gaussian(grid, 2.5, Blur::Edge::repeat)(brain.mask);
  core.array() = (3 * (core.array() - 0.66F)).max(0).min(1) * brain.known.array();
  Image interior = weighted_blur(brain.image, core, std::max(8.0, 1.2 * spacing_mm));
  interior.array() =
      core.array() * (interior.array() > 0).select(brain.image.array() / interior.array() - 1, 0);
  interior = Blur::gaussian(grid, blur_mm, Blur::Edge::zero)(interior);
  const float spread = std::sqrt(interior.array().square().sum() / (core.array().sum() + 1));
  interior.array() =
      (interior.array() / std::max(spread, 1e-6F)).min(kFarthestSpreads).max(-kFarthestSpreads);
  return {Blur::gaussian(grid, blur_mm, Blur::Edge::repeat)(brain.mask), interior, brain.known};
}

BrainPair::Layers BrainPair::Layers::on(const Grid& grid, const Warp& warp) const {
  return {resample(outline, grid, warp).image, resample(interior, grid, warp).image,
          resample(known, grid, warp).zero_outside()};
}

Image BrainPair::Layers::merged(float sign) const {
  // More weight on the outline lets a head slide around inside it.
  constexpr float kOutlineWeight = 2.5;
  Image both = outline;
  both.array() = kOutlineWeight * outline.array() + sign * interior.array();
  return both;
}

BrainPair::BrainPair(const Brain& fixed, const Brain& moving, double spacing_mm)
    : fixed_(Layers::of(fixed, spacing_mm)
                 .on(Grid::around(Points(fixed.mask.grid, voxels_above(fixed.mask, 0.5F)).bounds(),
                                  spacing_mm, std::max(1.5 * spacing_mm, 8.0)),
                     Warp())),
      moving_(Layers::of(moving, spacing_mm)) {}

double BrainPair::similarity(const Warp& fixed_to_moving) const {
  const Layers moved = moving_.on(grid(), fixed_to_moving);
  const Eigen::ArrayXf weights =
      fixed_.known.array() * moved.known.array() * fixed_.outline.array() * moved.outline.array();
  const Eigen::VectorXf ours = weights * fixed_.interior.array();
  const Eigen::VectorXf theirs = weights * moved.interior.array();
  return ours.normalized().dot(theirs.normalized());
}

double BrainPair::deep_similarity(const Warp& fixed_to_moving) const {
  const Layers moved = moving_.on(grid(), fixed_to_moving);
  Image deep = fixed_.outline;
  deep.array() *= moved.outline.array();
  deep = Blur::gaussian(grid(), 5, Blur::Edge::repeat)(deep);
  deep.array() = (deep.array() > 0.97F).cast<float>() * fixed_.known.array() * moved.known.array();
  const auto texture = [&](const Image& interior) -> Eigen::VectorXf {
    const Eigen::ArrayXf centred = interior.array() - weighted_blur(interior, deep, 6).array();
    const float spread = (deep.array() * centred.abs()).sum() / (deep.array().sum() + 1);
    return (deep.array() * (centred / (spread + 1e-6F)).tanh()).matrix().normalized();
  };
  return texture(fixed_.interior).dot(texture(moved.interior));
}

double BrainPair::overlap(const Warp& fixed_to_moving) const {
  const Layers moved = moving_.on(grid(), fixed_to_moving);
  const Eigen::ArrayXf known = fixed_.known.array() * moved.known.array();
  return 2 * (known * fixed_.outline.array().min(moved.outline.array())).sum() /
         ((known * (fixed_.outline.array() + moved.outline.array())).sum() + 1);
}

Affine BrainPair::search(const Affine& start, float sign, bool rigid) const {
  const double spacing_mm = grid().spacing_mm()[0];
  Image used = Blur::gaussian(grid(), spacing_mm, Blur::Edge::zero)(fixed_.outline);
  const Image known = resample(moving_.known, grid(), start).zero_outside();
  used.array() *= (known.array() * fixed_.known.array() > 0.9F).cast<float>();
  return search_linear(fixed_.merged(1), Points(grid(), voxels_above(used, 0.05F)),
                       moving_.merged(sign),
                       {.start = start,
                        .rigid = rigid,
                        .first_step_mm = spacing_mm / 3,
                        .last_step_mm = spacing_mm / 40});
}

Warp BrainPair::deform(Warp warp, float sign, int rounds) const {
  constexpr int kStepsInRound = 3;
  constexpr double kElasticityMm = 4;
  const double fluidity_mm = 4 + 1.8 * grid().spacing_mm()[0];
  const Image fixed = fixed_.merged(1);
  const Points all(grid());
  const Blur elasticity = Blur::gaussian(grid(), kElasticityMm, Blur::Edge::repeat);
  for (int round = 0; round < rounds; ++round) {
    const Layers moved = moving_.on(grid(), warp);
    Image moving = moved.merged(sign);
    moving.array() +=
        (1 - fixed_.known.array() * moved.known.array()) * (fixed.array() - moving.array());
    const Warp step = run_demons(fixed, moving, kStepsInRound, fluidity_mm);
    // Smoothing the whole field keeps it from folding, and carries it across what is unknown.
    Warp::Shifts shifts = Warp::through(grid(), warp(step(all)), warp.affine()).shifts();
    for (Image& shift : shifts) shift = elasticity(shift);
    warp = Warp(warp.affine(), std::move(shifts));
  }
  return warp;
}

}  // namespace boldloop
