#include "signal/block_times.hpp"

#include <algorithm>
#include <cmath>

#include "signal/haemodynamics.hpp"

namespace boldloop {

std::size_t BlockTimes::begun_by(double time_s) const {
  return std::ranges::upper_bound(blocks, time_s + kMarginS, {}, &Span::onset_s) - blocks.begin();
}

std::size_t BlockTimes::first_lasting(double time_s) const {
  return std::ranges::upper_bound(blocks, time_s - kUndershootS + kMarginS, {}, &Span::end_s) -
         blocks.begin();
}

double BlockTimes::response(std::size_t first, std::size_t end, double time_s) const {
  double sum = 0;
  for (std::size_t i = first; i < end; ++i) {
    const Span& block = blocks[i];
    if (block.end_s <= block.onset_s) continue;
    const bool has_ended = block.end_s <= time_s + kMarginS;
    sum += haemodynamic_response(time_s - block.onset_s - (delay_s - kUsualDelayS),
                                 has_ended ? block.end_s - block.onset_s : HUGE_VAL);
  }
  return sum;
}

bool BlockTimes::shows_baseline(double time_s) const {
  constexpr double kLittleResponse = 0.25;
  return time_s + kMarginS >= start_s &&
         response(first_lasting(time_s), begun_by(time_s), time_s) < kLittleResponse;
}

bool BlockTimes::is_rest(double time_s) const {
  if (time_s + kMarginS < start_s) return false;
  for (std::size_t i = first_lasting(time_s), end = begun_by(time_s); i < end; ++i) {
    if (time_s + kMarginS < blocks[i].end_s + (blocks[i].only_shows ? 0 : kResponseS)) return false;
  }
  return true;
}

}  // namespace boldloop
