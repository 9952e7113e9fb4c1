#pragma once

#include "feedback/scale.hpp"
#include "signal/reading.hpp"

namespace boldloop {

/// What each kind of arm would be sent at a turn.
struct ArmValues {
  std::optional<double> real;
  std::optional<double> control;
  double yoked = 0;
};

struct Feedback {
  Status status = Status::idle;
  /// The block in which the volume was acquired, or the one that an intermittent value is for.
  const Condition* condition = nullptr;
  /// Set at each turn: a volume of regulation, or the end of a block in intermittent feedback.
  std::optional<ArmValues> arms;
  std::optional<double> value;
  /// Some of an intermittent block's volumes are left out.
  bool is_partial = false;
  double score = 0;
};

/// From signals to what one participant is sent in one run. The arm acts in one line of
/// `take_turn`.
class FeedbackMaker {
 public:
  /// `plan` must outlive it.
  FeedbackMaker(const Plan& plan, double repetition_time_s);

  /// It must see every volume number, in order. `time_s` is on the schedule's clock.
  Feedback next(double time_s, const Reading& reading);
  /// One for each signal.
  [[nodiscard]] std::vector<Range> ranges() const;

 private:
  /// The volumes behind one value.
  struct Turn {
    std::size_t block = 0;
    int volumes = 0;
    int usable = 0;
    /// Why the last that was not usable was not.
    Status fault = Status::ok;
    Eigen::ArrayXd sums;
  };

  void smooth(double time_s, const Reading& reading);
  void add_to_turn(std::size_t block, const Reading& reading);
  Feedback take_turn(const Turn& turn);
  double scaled(int signal, const Turn& turn);

  const Plan* plan_;
  double repetition_time_s_;
  std::vector<Scale> scales_;
  Eigen::ArrayXd smoothed_;
  double smoothed_at_s_ = -HUGE_VAL;
  std::optional<Turn> turn_;
  std::size_t turns_taken_ = 0;
  double score_ = 0;
};

}  // namespace boldloop
