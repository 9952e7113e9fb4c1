#include "pipeline/feedback/schedule.hpp"

#include <algorithm>
#include <cmath>

namespace boldloop {
namespace {

/// Forgives decimal rounding of TRs and onsets.
constexpr double kMarginS = 1e-6;

}  // namespace

void Schedule::mark(int condition, double onset_s) {
  if (!blocks_.empty()) blocks_.back().end_s = onset_s;
  blocks_.push_back({condition, onset_s, HUGE_VAL});
}

std::size_t Schedule::begun_by(double time_s) const {
  return std::ranges::upper_bound(blocks_, time_s + kMarginS, {}, &Block::onset_s) -
         blocks_.begin();
}

std::optional<std::size_t> Schedule::block_at(double time_s) const {
  const std::size_t begun = begun_by(time_s);
  if (begun == 0 || time_s + kMarginS >= blocks_[begun - 1].end_s) return std::nullopt;
  return begun - 1;
}

bool Schedule::is_rest(double time_s) const {
  if (time_s + kMarginS < 0 || condition_at(time_s).role != Condition::Role::rest) return false;
  for (std::size_t i = begun_by(time_s);
       i-- > 0 && blocks_[i].end_s + kResponseS > time_s + kMarginS;) {
    const Condition::Role role = condition_of(i).role;
    if (role == Condition::Role::regulate || role == Condition::Role::task) return false;
  }
  return true;
}

}  // namespace boldloop
