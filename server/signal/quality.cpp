#include "signal/quality.hpp"

#include "imaging/masks.hpp"

namespace boldloop {
namespace {

constexpr std::size_t kSampledVoxels = 2048;
constexpr int kFewestVolumes = 10;

Points sample_of(const Image& reference) {
  VoxelList voxels = brain_mask(reference);
  if (voxels.empty()) voxels = voxels_above(reference, reference.array().mean());
  return {reference.grid, thinned(std::move(voxels), kSampledVoxels)};
}

}  // namespace

void QualityMeter::Series::add(const Eigen::ArrayXf& values, double time_s) {
  if (count++ == 0) {
    start_s = time_s;
    first = values;
    sum = squares = by_time = Eigen::ArrayXf::Zero(values.size());
  }
  const double since_s = time_s - start_s;
  time_sum += since_s;
  time_squares += since_s * since_s;
  sum += values - first;
  squares += (values - first).square();
  by_time += (values - first) * static_cast<float>(since_s);
  last = values;
}

std::optional<double> QualityMeter::Series::tsnr() const {
  if (count < kFewestVolumes) return std::nullopt;
  const auto each = 1 / static_cast<float>(count);
  const auto mean_time = static_cast<float>(time_sum / count);
  const auto per_time = static_cast<float>(1 / (time_squares - time_sum * time_sum / count));
  const Eigen::ArrayXf noise =
      squares - sum.square() * each - (by_time - sum * mean_time).square() * per_time;
  return (noise > 0).select((first + sum * each) * noise.rsqrt(), 0).mean() * std::sqrt(count - 2);
}

std::optional<Quality> QualityMeter::measure(const Tracking& tracking,
                                             std::optional<double> signal) {
  if (tracking.settled_on) {
    points_ = sample_of(*tracking.settled_on);
    values_.resize(static_cast<Eigen::Index>(points_.size()));
    series_ = {};
  }
  if (!tracking.latest || points_.size() == 0) return std::nullopt;
  const Frame& frame = *tracking.latest;
  points_.sample(*frame.image, frame.reference_to_volume, span_of(values_));
  Quality quality{.global_signal = values_.mean()};
  if (series_.count > 0) {
    quality.dvars_percent =
        100 * std::sqrt((values_ - series_.last).square().mean()) / quality.global_signal;
  }
  series_.add(values_, frame.time_s);
  quality.tsnr = series_.tsnr();
  if (signal) {
    with_motion_.add(frame.time_s, *signal, frame.displacement.mm);
    with_global_.add(frame.time_s, *signal, quality.global_signal);
  }
  if (with_motion_.count() >= kFewestVolumes) {
    quality.motion_correlation = with_motion_.value();
    quality.global_correlation = with_global_.value();
  }
  return quality;
}

}  // namespace boldloop
