#include "offline/held_out.hpp"

#include "base/clock.hpp"
#include "base/log.hpp"
#include "base/parallel.hpp"
#include "offline/training_set.hpp"

namespace boldloop {

HeldOutSession decode_held_out(const LabelledRuns& data, const Split& split,
                               const std::vector<std::shared_ptr<const Model>>& models) {
  // Phase encoding was ruled on when the runs were taken in.
  HeadTracker tracker(models.front()->space, {.any_phase_encoding = true});
  std::vector<Decoder> decoders(models.begin(), models.end());
  HeldOutSession session{std::vector(models.size(), Measurements(data.runs.size()))};
  for (const int index : split.runs) {
    const RecordedRun& run = data.runs[index];
    for (Measurements& each : session.measurements) each[index].resize(run.volume_count);
    tracker.start_run(run.info.acquisition);
    const auto source = run.open();
    while (const auto volume = source->next()) {
      const auto start = Clock::now();
      const Tracking tracking = tracker.track(volume->number, volume->stored.decode(run.info.grid));
      parallel_for(decoders.size(), [&](std::size_t i) {
        session.measurements[i][index][volume->number] = decoders[i].decode(tracking);
      });
      if (!tracking.alignment) continue;
      if (session.alignment_s == 0) session.alignment_s = seconds_since(start);
      if (const auto& refusal = session.measurements.front()[index][volume->number].refusal) {
        log::warning("{}: refused, which counts as wrong: {}", run.name, refusal->reason);
      }
    }
  }
  return session;
}

Outcomes outcomes_of(const LabelledRuns& data, const Split& split,
                     const std::vector<Labels>& labels, const Measurements& measurements) {
  Outcomes outcomes;
  for (const int run : split.runs) {
    const Labels truths = split.testing(labels[run]);
    const Indices blocks =
        blocks_of(data.labels[run], data.runs[run].info.acquisition.repetition_time_s);
    for (std::size_t i = 0; i < truths.size(); ++i) {
      if (truths[i] == kNoLabel) continue;
      const Measurement& measured = measurements[run][i];
      outcomes.push_back({truths[i], measured.label, measured.probabilities, run, blocks[i],
                          data.targets.empty() ? 0 : data.targets[run][i],
                          measured.value.value_or(NAN)});
    }
  }
  return outcomes;
}

}  // namespace boldloop
