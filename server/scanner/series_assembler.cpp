#include "scanner/series_assembler.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "scanner/slice_stack.hpp"

namespace boldloop {
namespace {

std::size_t hash_of(const Slice& slice) { return std::hash<std::string>()(slice.pixels.bytes); }

}  // namespace

SeriesAssembler::SeriesAssembler(Series series, const ExportOptions& options, SkipLog& skip)
    : series_(std::move(series)), echo_(options.echo), skip_(&skip) {
  // To the 10 microseconds: Philips writes 2 s as 1999.99976 ms.
  series_.repetition_time_s =
      options.repetition_time_s.value_or(std::round(series_.repetition_time_s * 1e5) / 1e5);
  info_ = {.acquisition = {.repetition_time_s = series_.repetition_time_s,
                           .phase_encoding = series_.phase_encoding,
                           .has_polarity = series_.has_polarity},
           .study = series_.study};
}

bool SeriesAssembler::is_wanted(const Slice& slice) {
  if (slice.echo == echo_) echo_time_ms_ = echo_time_ms_.value_or(slice.echo_time_ms);
  if (slice.echo == echo_ && std::abs(slice.echo_time_ms - echo_time_ms_.value_or(0)) < 0.1)
    return true;
  (*skip_)(fmt::format("{}: its echo {} at {:.3g} ms; the run is echo {} (see --echo).",
                       series_.name(), slice.echo, slice.echo_time_ms, echo_));
  return false;
}

bool SeriesAssembler::add(ScannerFile file) {
  if (delivered_.empty())
    series_.slices_per_volume = std::max(series_.slices_per_volume, file.series.slices_per_volume);
  bool any_new = false;
  for (Slice& slice : file.slices) {
    if (!is_wanted(slice)) continue;
    if (series_.slices_per_volume > 0) {
      any_new = place(std::move(slice)) || any_new;
      continue;
    }
    const double depth = depth_mm(slice);
    if (std::ranges::none_of(depths_mm_, [&](double seen) { return at_same_depth(seen, depth); }))
      depths_mm_.push_back(depth);
    held_bytes_ += slice.pixels.bytes.size();
    unplaced_.push_back(std::move(slice));
    any_new = true;
  }
  return any_new;
}

bool SeriesAssembler::can_learn_slice_count(bool paused) const {
  if (unplaced_.empty()) return false;
  const auto [first, last] = std::ranges::minmax_element(unplaced_, {}, &Slice::count);
  if (!series_.counts_images) return last->count - first->count >= (paused ? 1U : 2U);
  // The same position must come back after exactly as many images as there are positions.
  return std::ranges::any_of(unplaced_,
                             [&, lowest = first](const Slice& slice) {
                               return slice.count == lowest->count + depths_mm_.size() &&
                                      at_same_depth(depth_mm(slice), depth_mm(*lowest));
                             }) ||
         last->count - first->count > 2 * depths_mm_.size();
}

void SeriesAssembler::learn_slice_count() {
  if (unplaced_.empty()) return;
  series_.slices_per_volume = static_cast<int>(depths_mm_.size());
  held_bytes_ = 0;
  for (Slice& slice : std::exchange(unplaced_, {})) place(std::move(slice));
}

std::uint32_t SeriesAssembler::volume_count_of(const Slice& slice) const {
  if (!series_.counts_images || slice.count == 0) return slice.count;
  return (slice.count - 1) /
             (std::size_t{1} * std::max(series_.slices_per_volume, 1) * series_.echoes) +
         1;
}

bool SeriesAssembler::place(Slice slice) {
  const std::uint32_t count = volume_count_of(slice);
  if (count >= RunInfo::kMaxVolumes) {
    (*skip_)(fmt::format("{}: volumes numbered from {} up.", series_.name(), RunInfo::kMaxVolumes));
    return false;
  }
  if (count == 0 && delivered_.empty() && next_count_ == 1) first_count_ = next_count_ = 0;
  if (count < next_count_) {
    check_late(count, slice);
    return false;
  }
  std::vector<Slice>& slices = waiting_[count];
  held_bytes_ += slice.pixels.bytes.size();
  const auto twin = std::ranges::find_if(
      slices, [&](const Slice& other) { return at_same_depth(depth_mm(other), depth_mm(slice)); });
  if (twin != slices.end()) {
    held_bytes_ -= twin->pixels.bytes.size();
    *twin = std::move(slice);
    return false;
  }
  slices.push_back(std::move(slice));
  if (std::ssize(slices) == series_.slices_per_volume) ++whole_volumes_;
  return true;
}

bool SeriesAssembler::contradicts(const Slice& slice) const {
  const auto out = delivered_.find(volume_count_of(slice));
  return slice.echo == echo_ && out != delivered_.end() &&
         std::ranges::count(out->second, hash_of(slice)) == 0;
}

void SeriesAssembler::check_late(std::uint32_t count, const Slice& slice) {
  const auto out = delivered_.find(count);
  if (count < first_count_) {
    if (!delivered_.try_emplace(count).second) return;
    alarms_.emplace_back(
        "a file numbered 0 came after the run had started from 1, so volume numbers are one too "
        "low.");
  } else if (out == delivered_.end()) {
    (*skip_)(fmt::format("{}: volume {}, which came after its gap was marked.", series_.name(),
                         count - first_count_));
  } else if (!contradicts(slice)) {
    (*skip_)(fmt::format("{}: files that came twice.", series_.name()));
  } else if (!std::exchange(out->second, {}).empty()) {
    alarms_.push_back(
        fmt::format("volume {} changed or gained a slice after it was decoded, so its value may be "
                    "wrong. If the export sizes files before filling them, raise settle_s.",
                    count - first_count_));
  }
}

bool SeriesAssembler::is_whole(const std::vector<Slice>& slices) const {
  return std::ssize(slices) >= series_.slices_per_volume;
}

bool SeriesAssembler::is_far_ahead(std::uint32_t count) const {
  constexpr std::uint32_t kLongestGap = 20;
  return !delivered_.empty() && count > next_count_ + kLongestGap;
}

bool SeriesAssembler::is_blocked() const {
  bool has_stray = false;
  for (const auto& [count, slices] : waiting_) {
    if (count <= next_count_ || !is_whole(slices)) continue;
    if (!is_far_ahead(count) || std::exchange(has_stray, true)) return true;
  }
  return false;
}

std::vector<Slice> SeriesAssembler::take_first() {
  std::vector<Slice> slices = std::move(waiting_.extract(waiting_.begin()).mapped());
  for (const Slice& slice : slices) held_bytes_ -= slice.pixels.bytes.size();
  return slices;
}

void SeriesAssembler::drop_incomplete() {
  while (!waiting_.empty() && !is_whole(waiting_.begin()->second)) {
    const std::uint32_t number = waiting_.begin()->first - first_count_;
    (*skip_)(fmt::format("{}: volume {}, which has {} of {} slices.", series_.name(), number,
                         take_first().size(), series_.slices_per_volume));
  }
  if (waiting_.empty() || !is_far_ahead(waiting_.begin()->first) || is_blocked()) return;
  (*skip_)(fmt::format("{}: volume {}, which is alone and far ahead of the others.", series_.name(),
                       waiting_.begin()->first - first_count_));
  take_first();
}

void SeriesAssembler::drop_all() {
  waiting_.clear();
  unplaced_.clear();
  held_bytes_ = 0;
}

void SeriesAssembler::skip_to_whole_volume() {
  drop_incomplete();
  if (!waiting_.empty()) next_count_ = waiting_.begin()->first;
}

/// Prospective motion correction moves the slices with the head, so small changes are expected.
void SeriesAssembler::check_grid(const Grid& grid) {
  constexpr double kFarthestMm = 20;
  if (info_.grid.voxel_count() == 0) {
    info_.grid = grid;
    info_.acquisition.echo_time_ms = std::clamp(echo_time_ms_.value_or(0), 0.0, 1000.0);
  }
  const Vec3 far(grid.size[0], grid.size[1], grid.size[2]);
  if (grid.size != info_.grid.size || !grid.spacing_mm().isApprox(info_.grid.spacing_mm(), 0.01) ||
      (grid.centre() - info_.grid.centre()).norm() > kFarthestMm ||
      (grid.index_to_world * far - info_.grid.index_to_world * far).norm() > 2 * kFarthestMm) {
    throw Error("its grid is not that of the first volume.");
  }
}

/// A slice can be empty, but not where the last volume had an image to its end.
void SeriesAssembler::check_filled(std::vector<Slice>& slices) {
  std::ranges::sort(slices, {}, depth_mm);
  filled_.resize(slices.size());
  std::vector<bool> filled;
  bool any = false;
  for (const Slice& slice : slices) {
    const std::size_t used = slice.pixels.bytes.size() - zero_tail(slice.pixels.bytes);
    if (used == 0 && filled_[filled.size()]) throw Error("a slice of it was never filled.");
    filled.push_back(used > slice.pixels.bytes.size() * 9 / 10);
    any = any || used > 0;
  }
  if (!any) throw Error("its pixels are all zero.");
  filled_ = std::move(filled);
}

std::optional<NumberedVolume> SeriesAssembler::pop() {
  while (!waiting_.empty() && waiting_.begin()->first == next_count_ &&
         is_whole(waiting_.begin()->second)) {
    const std::uint32_t number = next_number();
    std::vector<Slice> slices = take_first();
    std::ranges::transform(slices, std::back_inserter(delivered_[next_count_++]), hash_of);
    try {
      check_filled(slices);
      StackedVolume volume = stack_slices(std::move(slices));
      check_grid(volume.grid);
      return NumberedVolume{number, std::move(volume.stored)};
    } catch (const Error& reason) {
      (*skip_)(fmt::format("{}: a volume, because {}", series_.name(), reason.what()));
    }
  }
  return std::nullopt;
}

}  // namespace boldloop
