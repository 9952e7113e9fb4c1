#pragma once

#include <variant>

#include "signal/block_baseline.hpp"
#include "signal/recipe.hpp"
#include "signal/running_mean.hpp"

namespace boldloop {

/// Cleans one run's values by a recipe, from earlier volumes alone. It is linear and treats all
/// values alike, so training runs it on voxels and serving on projections, with the same result.
template <typename Scalar>
class Baseline {
 public:
  using Values = Eigen::ArrayX<Scalar>;

  /// `timing` must outlive it.
  Baseline(const Recipe& recipe, const RunTiming& timing)
      : filter_(recipe.uses_blocks ? Filter(BlockBaseline<Scalar>(timing, recipe.memory_s))
                                   : Filter(RunningMean<Scalar>(recipe.memory_s))) {}

  /// Forgets all earlier volumes, as is needed after a jump.
  void restart() {
    std::visit([](auto& filter) { filter.restart(); }, filter_);
  }

  /// Replaces `values` by their distance from the baseline so far, and then learns from them.
  /// Returns false while the baseline is not known well enough for that distance to be used.
  bool remove_from(Values& values, double time_s, const HeadMotion& head = {}) {
    if (auto* const filter = std::get_if<BlockBaseline<Scalar>>(&filter_))
      return filter->remove_from(values, time_s, head);
    std::get<RunningMean<Scalar>>(filter_).remove_from(values, time_s);
    return true;
  }

 private:
  using Filter = std::variant<RunningMean<Scalar>, BlockBaseline<Scalar>>;
  Filter filter_;
};

/// The mean share of the response to each of the `blocks` that a recipe leaves, from its delayed
/// onset to its delayed end, if the signal responds to those blocks alike and to nothing else.
double share_of_response_kept(const Recipe& recipe, const RunTiming& timing,
                              const BlockTimes& blocks);

}  // namespace boldloop
