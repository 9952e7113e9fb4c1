#include "offline/held_out.hpp"

#include "base/clock.hpp"
#include "base/log.hpp"
#include "feedback/processor.hpp"
#include "offline/training_set.hpp"

namespace boldloop {

namespace {

Plan plan_for(const LabelledRuns& data, int run,
              const std::vector<std::shared_ptr<const Model>>& models, Serving serving) {
  Plan plan = serving == Serving::in_study ? data.plans[run] : Plan();
  for (const auto& model : models)
    plan.sources.push_back({.kind = DecoderSource{model, plan.has_schedule}});
  return plan;
}

}  // namespace

HeldOutSession decode_held_out(const LabelledRuns& data, const Split& split,
                               const std::vector<std::shared_ptr<const Model>>& models,
                               Serving serving) {
  // Phase encoding was ruled on when the runs were taken in.
  Processor processor({.any_phase_encoding = true});
  HeldOutSession session{std::vector(models.size(), Measurements(data.runs.size()))};
  for (const int index : split.runs) {
    const RecordedRun& run = data.runs[index];
    for (Measurements& each : session.measurements) each[index].resize(run.volume_count);
    processor.prepare(plan_for(data, index, models, serving));
    processor.start_run(run.info.acquisition);
    const auto source = run.open();
    while (const auto volume = source->next()) {
      const auto start = Clock::now();
      const Reading reading =
          processor.process(volume->number, volume->stored.decode(run.info.grid)).reading;
      for (std::size_t i = 0; i < models.size(); ++i) {
        session.measurements[i][index][volume->number] = {
            reading.value_of(i).decision.value_or(Decision()), reading.tracking.motion,
            reading.tracking.framewise_displacement_mm};
      }
      if (reading.rulings.empty()) continue;
      if (session.alignment_s == 0) session.alignment_s = seconds_since(start);
      if (!reading.refusal) continue;
      session.refusal = reading.refusal->reason;
      if (models.size() == 1)
        log::warning("{}: refused, which counts as wrong: {}", run.name, reading.refusal->reason);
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
      const Decision& measured = measurements[run][i].decision;
      outcomes.push_back({truths[i], measured.label, measured.probabilities, run, blocks[i],
                          data.targets.empty() ? 0 : data.targets[run][i],
                          measured.value.value_or(NAN)});
    }
  }
  return outcomes;
}

Outcomes outcomes_in_study(const LabelledRuns& data, const Split& split,
                           const std::shared_ptr<const Model>& model) {
  return outcomes_of(data, split, data.labels,
                     decode_held_out(data, split, {model}, Serving::in_study).measurements.front());
}

}  // namespace boldloop
