#pragma once

#include <memory>

#include "feedback/feedback_maker.hpp"
#include "signal/quality.hpp"
#include "signal/signal_chain.hpp"

namespace boldloop {

/// Refusals that do not apply.
struct Overrides {
  bool any_head = false;
  bool any_phase_encoding = false;
};

/// What one volume number yields.
struct Result {
  Reading reading;
  /// The block that the volume stands for, given the haemodynamic delay.
  const Condition* condition = nullptr;
  std::optional<Quality> quality;
  Feedback feedback;
};

/// Volume in, feedback out, for the runs of one session. Training, evaluation, `decode`, the daemon
/// and its replay all use this, and differ only in their plans.
///
/// The session's reference, its head and its alignments last from run to run, unless the run that
/// gave them does not count. All else starts afresh. No result depends on a later volume.
class Processor {
 public:
  /// `head` is the participant's from an earlier session, if there is one.
  explicit Processor(const Overrides& overrides = {}, std::shared_ptr<const Image> head = nullptr)
      : aligner_(std::move(head), overrides.any_head),
        any_phase_encoding_(overrides.any_phase_encoding) {}

  /// Does the work that can be done before the scan, and returns the run's number. A run that has
  /// not been ended is taken as complete.
  int prepare(Plan plan);
  /// These four are for the run that was last prepared.
  [[nodiscard]] const Plan& plan() const { return run_->plan; }
  void start_run(const Acquisition& acquisition);
  void mark(int condition, double onset_s);
  /// It must see the volume numbers in order; nothing stands for a volume that never came.
  Result process(std::uint32_t number, std::optional<Image> volume);

  /// Unless the run counts, and was not refused at its end, all that it taught is forgotten.
  void end_run(bool counts);
  /// The same for an earlier run, by its number.
  void forget_run(int number);

  /// Where each signal's range stands.
  [[nodiscard]] std::vector<Range> ranges() const;
  /// Whose session this is; null while that is not known.
  [[nodiscard]] std::shared_ptr<const Image> head() const { return aligner_.head(); }
  /// Accepts the head that was last refused as someone else's. Returns false if there is none.
  bool allow_other_head();
  void allow_phase_encoding();

 private:
  struct Run {
    explicit Run(Plan its_plan);

    Plan plan;
    SignalChain chain;
    QualityMeter quality;
    Acquisition acquisition;
    std::optional<FeedbackMaker> feedback;
    /// Of the whole run, whose volumes must not become the reference either.
    std::optional<Refusal> refusal;
    bool has_ended = false;
  };

  Tracking track(std::uint32_t number, std::optional<Image> volume);

  HeadTracker tracker_;
  Aligner aligner_;
  bool any_phase_encoding_;
  std::unique_ptr<Run> run_;
  int run_number_ = 0;
  /// The run that gave the session's reference.
  int reference_run_ = 0;
};

}  // namespace boldloop
