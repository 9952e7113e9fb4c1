#pragma once

#include <algorithm>
#include <array>

namespace boldloop {

/// Tells the volumes that a crash, a stalled connection or a stalled export held back. They come in
/// a burst, long after they were due. A scan that is steadily slower than its TR has none.
class Pace {
 public:
  /// For each volume in turn, with the time since the one before it, less the TRs of missing ones.
  bool is_late(double interval_s, double repetition_time_s) {
    const double usual_s = std::max(repetition_time_s, std::min(earlier_s_[0], earlier_s_[1]));
    earlier_s_ = {interval_s, earlier_s_[0]};
    const bool is_catching_up = interval_s < usual_s / 2;
    lag_s_ = std::max((is_catching_up ? lag_s_ : 0) + interval_s - usual_s, 0.0);
    return lag_s_ > usual_s;
  }

 private:
  std::array<double, 2> earlier_s_{};
  double lag_s_ = 0;
};

}  // namespace boldloop
