#include "offline/evaluation.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/parallel.hpp"
#include "offline/held_out.hpp"
#include "offline/motion_control.hpp"

namespace boldloop {
namespace {

std::vector<Labels> shuffled_labels(const LabelledRuns& data, std::size_t seed) {
  std::mt19937_64 random(seed);
  std::vector<Labels> labels;
  for (std::size_t i = 0; i < data.runs.size(); ++i) {
    const Indices blocks =
        blocks_of(data.labels[i], data.runs[i].info.acquisition.repetition_time_s);
    labels.push_back(shuffle_blocks(data.labels[i], blocks, random));
  }
  return labels;
}

/// One classifier's way through the folds.
class Contest {
 public:
  Contest(const LabelledRuns& data, const TrainingOptions& training,
          const EvaluationOptions& options, const std::string& name)
      : data_(&data),
        training_(&training),
        options_(&options),
        shuffled_(options.permutations, Confusion(static_cast<int>(data.classes.size()))) {
    for (const Strategy strategy : options.strategies) results_.push_back({name, strategy});
  }

  /// Also fills in the held-out runs' measurements.
  void run_fold(const SampledFold& sampled, const Split& split, Measurements& measurements) {
    TrainingSet set = sampled.set(split, data_->labels);
    if (training_->base) continue_from(*training_->base, set);
    const ModelTuning chosen = tune_model(set, results_.front().name, training_->fixed);
    if (!chosen.scheduled) log::warning("{}", without_study_fit(set));
    FoldModels models(*data_, split, *training_, set, chosen, options_->template_file);
    for (ClassifierResult& result : results_) {
      const FoldModels::Prepared prepared = models.prepare(result.strategy);
      HeldOutSession session;
      Outcomes in_study;
      parallel_for(2, [&](std::size_t task) {
        if (task == 0)
          session = decode_held_out(*data_, split, {prepared.model}, Serving::without_schedule);
        if (task == 1) in_study = outcomes_in_study(*data_, split, prepared.model);
      });
      result.folds.insert(result.folds.begin(),
                          {split.name, chosen.unscheduled.settings,
                           outcomes_of(*data_, split, data_->labels, session.measurements[0]),
                           chosen.in_study().settings, std::move(in_study),
                           prepared.seconds + session.alignment_s, prepared.alpha_correlation});
      if (!result.model) result.model = prepared.model;
      for (const int run : split.runs) measurements[run] = std::move(session.measurements[0][run]);
    }
    if (!shuffled_.empty()) run_shuffles(sampled, split, set, chosen.unscheduled);
  }

  std::vector<ClassifierResult> finish() {
    for (const Confusion& confusion : shuffled_)
      results_.front().shuffled_accuracies.push_back(confusion.balanced_accuracy());
    return std::move(results_);
  }

 private:
  /// One pass serves all models, unless one is refused, which must not cost the others their run.
  [[nodiscard]] std::vector<Measurements> decode_together(
      const Split& split, const std::vector<std::shared_ptr<const Model>>& models) const {
    std::vector<Measurements> decoded;
    for (std::size_t count = models.size(); decoded.size() < models.size();) {
      const auto first = models.begin() + std::ssize(decoded);
      HeldOutSession session = decode_held_out(
          *data_, split, {first, first + static_cast<int>(count)}, Serving::without_schedule);
      if (!session.refusal.empty() && count > 1) {
        count /= 2;
        continue;
      }
      std::ranges::move(session.measurements, std::back_inserter(decoded));
      count = models.size() - decoded.size();
    }
    return decoded;
  }

  void run_shuffles(const SampledFold& sampled, const Split& split, const TrainingSet& set,
                    const Tuning& chosen) {
    constexpr std::size_t kModelsAtOnce = 128;
    const std::vector<Matrix> smoothed = set.smoothed(chosen.settings.fwhm_mm);
    for (std::size_t first = 0; first < shuffled_.size(); first += kModelsAtOnce) {
      std::vector<std::shared_ptr<const Model>> models(
          std::min(kModelsAtOnce, shuffled_.size() - first));
      parallel_for(models.size(), [&](std::size_t i) {
        Model model = blank_model(set);
        model.unscheduled = fit_decoder(sampled.set(split, shuffled_labels(*data_, first + i + 1)),
                                        smoothed, chosen);
        // They are decoded together, where a spike of one would cost all of them the volume.
        model.unscheduled.map_spreads.resize(0);
        models[i] = std::make_shared<Model>(std::move(model));
      });
      const std::vector<Measurements> decoded = decode_together(split, models);
      for (std::size_t i = 0; i < models.size(); ++i) {
        shuffled_[first + i] += confusion_of(
            outcomes_of(*data_, split, shuffled_labels(*data_, first + i + 1), decoded[i]),
            static_cast<int>(data_->classes.size()));
      }
    }
  }

  const LabelledRuns* data_;
  const TrainingOptions* training_;
  const EvaluationOptions* options_;
  std::vector<ClassifierResult> results_;
  std::vector<Confusion> shuffled_;
};

}  // namespace

Outcomes ClassifierResult::pooled(Outcomes FoldResult::* which) const {
  Outcomes all;
  for (const FoldResult& fold : folds)
    all.insert(all.end(), (fold.*which).begin(), (fold.*which).end());
  return all;
}

Evaluation evaluate(const LabelledRuns& data, const TrainingOptions& training,
                    const EvaluationOptions& options) {
  const std::vector<Split> splits = options.by_session ? split_sessions(data) : split_runs(data);
  std::vector<Contest> contests;
  contests.reserve(options.classifiers.size());
  for (const std::string& name : options.classifiers)
    contests.emplace_back(data, training, options, name);
  Measurements measurements(data.runs.size());
  std::unique_ptr<SampledFold> sampled;
  // Backwards, so that only the last fold needs another reference than the first run's.
  for (auto split = splits.rbegin(); split != splits.rend(); ++split) {
    log::info("Leaving out {}; {} more to go", split->name, splits.rend() - split - 1);
    std::size_t first = 0;
    while (split->hides(first)) ++first;
    if (!sampled || first > 0) {
      sampled.reset();
      sampled = std::make_unique<SampledFold>(data, make_space(data.runs, first, training).space,
                                              first > 0 ? *split : Split());
    }
    for (Contest& contest : contests) {
      about("without " + split->name, [&] { contest.run_fold(*sampled, *split, measurements); });
    }
  }
  Evaluation result{.left_out = data.runs.size() > 1 ? "run" : "blocks"};
  if (options.by_session) result.left_out = "session";
  for (Contest& contest : contests)
    std::ranges::move(contest.finish(), std::back_inserter(result.classifiers));
  if (data.targets.empty()) result.motion_only = decode_from_motion(data, splits, measurements);
  return result;
}

}  // namespace boldloop
