#include "store/study/timing.hpp"

#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "signal/baseline.hpp"
#include "store/study/plan_message.hpp"

namespace boldloop {
namespace {

using Role = Condition::Role;

/// For magnetisation to settle, unless dummy volumes see to it.
constexpr double kWarmUpS = 4;
/// From the end of a volume until its file has come.
constexpr double kExportS = 1;
/// Beyond this, a baseline is a poor guide to drift.
constexpr double kLongestWithoutRestS = 180;

class TimingCheck {
 public:
  TimingCheck(const v1::Study& study, const v1::Protocol& protocol)
      : study_(&study),
        schedule_(schedule_of(study, protocol)),
        times_(schedule_.block_times(0, study.feedback().delay_s())),
        tr_s_(study.repetition_time_s()),
        length_s_((static_cast<double>(protocol.volumes()) - study.dummy_volumes()) * tr_s_),
        sends_late_(protocol.kind() == v1::Protocol::KIND_FEEDBACK &&
                    study.feedback().intermittent()) {}

  std::vector<TimingFault> faults() && {
    bool regulates = false;
    for (std::size_t block = 0; block < schedule_.blocks().size(); ++block) {
      if (schedule_.condition_of(block).role != Role::regulate) continue;
      learn_until(schedule_.blocks()[block].onset_s);
      if (!std::exchange(regulates, true)) check_first_rest(block);
      check_regulation(block);
    }
    if (!regulates)
      faults_.push_back(
          {"it has no block whose condition has role = \"regulate\". Add one, or change its "
           "kind."});
    return std::move(faults_);
  }

 private:
  /// When the first volume from `time_s` on starts.
  [[nodiscard]] double volume_from(double time_s) const {
    return std::ceil(time_s / tr_s_ - 1e-6) * tr_s_;
  }

  void learn_until(double end_s) {
    for (; next_volume_ * tr_s_ < volume_from(end_s) - tr_s_ / 2; ++next_volume_) {
      const double time_s = next_volume_ * tr_s_;
      if (time_s + study_->dummy_volumes() * tr_s_ < kWarmUpS) continue;
      const bool is_rest = times_.is_rest(time_s);
      if (is_rest) last_rest_s_ = time_s;
      if (times_.shows_baseline(time_s)) rest_s_ += tr_s_;
      stretch_s_ = is_rest ? stretch_s_ + tr_s_ : 0;
      longest_stretch_s_ = std::max(longest_stretch_s_, stretch_s_);
    }
  }

  void check_first_rest(std::size_t block) {
    const auto require = [&](double have_s, double need_s, const std::string& what) {
      if (have_s + 1e-6 >= need_s) return;
      faults_.push_back({fmt::format("{} needs {:g} s of steady rest before the first regulation, "
                                     "but gets {:g} s. Lengthen the first rest by {:g} s.",
                                     what, need_s, have_s, volume_from(need_s - have_s)),
                         block});
    };
    require(rest_s_, study_->feedback().baseline_s(), "the baseline");
    for (const v1::Signal& signal : study_->signals()) {
      require(longest_stretch_s_, signal.window_s(),
              fmt::format("the window of '{}'", signal.name()));
    }
  }

  void check_regulation(std::size_t block) {
    const auto [condition, onset_s, end_s] = schedule_.blocks()[block];
    const double delay_s = sends_late_ ? study_->feedback().delay_s() : 0;
    const double acquired_s = volume_from(end_s + delay_s);
    if (acquired_s == volume_from(onset_s + delay_s)) {
      faults_.push_back(
          {fmt::format("the regulation at {:g} s covers no volume at a TR of {:g} s. Lengthen it.",
                       onset_s, tr_s_),
           block});
    }
    if (end_s - last_rest_s_ > kLongestWithoutRestS && !std::exchange(warned_, true)) {
      faults_.push_back(
          {fmt::format("by {:g} s the baseline has seen no rest for {:g} s, so drift may pass for "
                       "success. Rest counts from {:g} s after a regulation.",
                       end_s, end_s - last_rest_s_, BlockTimes::kResponseS),
           block, true});
    }
    if (!sends_late_) return;
    if (acquired_s > length_s_ + 1e-6) {
      faults_.push_back({fmt::format("its value needs the volumes up to {:g} s, but the run ends "
                                     "at {:g} s. Add a last rest.",
                                     acquired_s, length_s_),
                         block});
    }
    for (std::size_t next = block + 1;
         next < schedule_.blocks().size() &&
         schedule_.blocks()[next].onset_s < acquired_s + kExportS - 1e-6;
         ++next) {
      if (schedule_.condition_of(next).role != Role::show) continue;
      faults_.push_back(
          {fmt::format(
               "it is to show a value at {:g} s, but with the delay of {:g} s that value's last "
               "volume ends at {:g} s, and needs {:g} s to come. Wait for longer before it.",
               schedule_.blocks()[next].onset_s, delay_s, acquired_s, kExportS),
           next});
    }
  }

  const v1::Study* study_;
  Schedule schedule_;
  BlockTimes times_;
  double tr_s_;
  double length_s_;
  bool sends_late_;
  int next_volume_ = 0;
  double rest_s_ = 0;
  double stretch_s_ = 0;
  double longest_stretch_s_ = 0;
  double last_rest_s_ = 0;
  bool warned_ = false;
  std::vector<TimingFault> faults_;
};

/// A model's fit for studies is trained on the volumes that have a baseline, and needs most of
/// them.
std::vector<TimingFault> check_localiser(const v1::Study& study, const v1::Protocol& protocol) {
  if (protocol.blocks().empty()) return {};
  const double tr_s = study.repetition_time_s();
  const RunTiming timing = empty_plan(study, protocol).timing(tr_s);
  Baseline<double> baseline({.uses_blocks = true, .memory_s = kDecoderMemoryS}, timing);
  Eigen::ArrayXd no_values;
  for (std::uint32_t volume = 0; volume < protocol.volumes() / 2; ++volume) {
    if (baseline.remove_from(no_values, volume * tr_s)) return {};
  }
  return {
      {fmt::format("its first half has less than {:g} s of rest, so a model that is trained on it "
                   "loses a lasting response in feedback. Begin it with a rest.",
                   timing.least_rest_s),
       std::nullopt, true}};
}

}  // namespace

std::vector<TimingFault> check_timing(const v1::Study& study, const v1::Protocol& protocol) {
  if (protocol.kind() == v1::Protocol::KIND_LOCALISER) return check_localiser(study, protocol);
  if (!has_signals(protocol.kind())) return {};
  if (!protocol.by_markers()) return TimingCheck(study, protocol).faults();
  if (std::ranges::count(study.conditions(), v1::Condition::ROLE_REGULATE, &v1::Condition::role) >
      0)
    return {};
  return {{"no condition has role = \"regulate\". Add one, or change its kind."}};
}

}  // namespace boldloop
