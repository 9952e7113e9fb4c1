#pragma once

#include "pipeline/feedback/feedback_maker.hpp"
#include "pipeline/feedback/quality.hpp"

namespace boldloop {

struct StudyResult {
  Reading reading;
  /// The block that the volume stands for, given the haemodynamic delay.
  const Condition* condition = nullptr;
  std::optional<Quality> quality;
  Feedback feedback;
};

/// Volume in, feedback out, for the runs of one session of a study. The head's reference and the
/// alignments last from run to run; all else starts afresh.
class StudyPipeline {
 public:
  StudyPipeline() = default;
  StudyPipeline(const StudyPipeline&) = delete;
  StudyPipeline& operator=(const StudyPipeline&) = delete;

  /// Does the work that can be done before the scan.
  void prepare(RunPlan plan);
  [[nodiscard]] const RunPlan& plan() const { return plan_; }
  /// Once after each `prepare`.
  void start_run(const Acquisition& acquisition);
  void mark(int condition, double onset_s) { plan_.schedule.mark(condition, onset_s); }
  /// It must see every volume number, in order; nothing stands for a volume that never came.
  StudyResult process(std::uint32_t number, std::optional<Image> volume);
  /// Where each signal's range stands.
  [[nodiscard]] std::vector<Range> ranges() const {
    return run_ ? run_->feedback.ranges() : std::vector<Range>();
  }

  bool allow_other_head();
  void allow_phase_encoding();

 private:
  struct Run {
    double repetition_time_s = 0;
    std::optional<Refusal> refusal;
    SignalBank signals;
    FeedbackMaker feedback;
    QualityMeter quality;
  };

  [[nodiscard]] std::optional<double> fed_back_signal(const Reading& reading) const;

  HeadTracker tracker_;
  std::vector<std::shared_ptr<SpaceFollower>> followers_;
  std::shared_ptr<const Image> allowed_head_;
  bool any_phase_encoding_ = false;
  RunPlan plan_;
  std::vector<Probe> probes_;
  std::unique_ptr<Run> run_;
};

}  // namespace boldloop
