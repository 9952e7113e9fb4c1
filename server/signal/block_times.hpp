#pragma once

#include <cstddef>
#include <vector>

namespace boldloop {

/// When a run's blocks take place, in seconds from its first volume. It holds no condition and no
/// class, so nothing that is computed from it can give a block's label away.
struct BlockTimes {
  /// The delay for which the canonical haemodynamic response needs no shift.
  static constexpr double kUsualDelayS = 4;
  /// The response to a block has mostly passed this long after its end, and wholly after the next.
  static constexpr double kResponseS = 8;
  static constexpr double kUndershootS = 32;
  /// Forgives the decimal rounding of TRs and onsets.
  static constexpr double kMarginS = 1e-6;

  struct Span {
    double onset_s = 0;
    /// Infinite until a marker ends the block.
    double end_s = 0;
    /// The block only shows a value, so the rest after it counts at once.
    bool only_shows = false;
  };

  /// All that are not rest. They are in order, and do not overlap.
  std::vector<Span> blocks;
  /// The end of the dummy volumes.
  double start_s = 0;
  /// How far the signal lags the blocks.
  double delay_s = kUsualDelayS;

  /// How many blocks have begun.
  [[nodiscard]] std::size_t begun_by(double time_s) const;
  /// The first block whose response may still last.
  [[nodiscard]] std::size_t first_lasting(double time_s) const;
  /// The response to the blocks from `first` up to `end`, which settles at 1. It uses no onset and
  /// no end that lies after `time_s`, so markers give the same result as a fixed schedule.
  [[nodiscard]] double response(std::size_t first, std::size_t end, double time_s) const;
  /// Whether a volume shows the baseline, since less than a quarter of a response is expected in
  /// it.
  [[nodiscard]] bool shows_baseline(double time_s) const;
  /// Whether a volume that starts then lies in rest, past the response to any regulation or task.
  [[nodiscard]] bool is_rest(double time_s) const;
};

}  // namespace boldloop
