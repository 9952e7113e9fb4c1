#include "feedback/schedule.hpp"

#include <algorithm>
#include <cmath>

namespace boldloop {

void Schedule::mark(int condition, double onset_s) {
  if (!blocks_.empty()) blocks_.back().end_s = onset_s;
  blocks_.push_back({condition, onset_s, HUGE_VAL});
}

std::optional<std::size_t> Schedule::block_at(double time_s) const {
  const double then_s = time_s + BlockTimes::kMarginS;
  const std::size_t begun =
      std::ranges::upper_bound(blocks_, then_s, {}, &Block::onset_s) - blocks_.begin();
  if (begun == 0 || then_s >= blocks_[begun - 1].end_s) return std::nullopt;
  return begun - 1;
}

BlockTimes Schedule::block_times(double start_s, double delay_s) const {
  BlockTimes times{.start_s = start_s, .delay_s = delay_s};
  for (const Block& block : blocks_) {
    const Condition::Role role = conditions_[block.condition].role;
    if (role == Condition::Role::rest) continue;
    times.blocks.push_back(
        {start_s + block.onset_s, start_s + block.end_s, role == Condition::Role::show});
  }
  return times;
}

}  // namespace boldloop
