#include "offline/evaluation.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/parallel.hpp"
#include "offline/motion_control.hpp"
#include "pipeline/decoder.hpp"

namespace boldloop {
namespace {

/// The true labels of every run, then each shuffle of them.
std::vector<std::vector<Labels>> make_labellings(const LabelledRuns& data, int permutations) {
  std::vector labellings(permutations + 1, data.labels);
  for (int shuffle = 1; shuffle <= permutations; ++shuffle) {
    std::mt19937_64 random(shuffle);
    for (std::size_t i = 0; i < data.runs.size(); ++i) {
      const Indices blocks = blocks_of(data.labels[i], data.runs[i].info.repetition_time_s);
      labellings[shuffle][i] = shuffle_blocks(data.labels[i], blocks, random);
    }
  }
  return labellings;
}

/// The runs from `first` on, in the space of run `first`.
struct SampledRuns {
  std::size_t first = 0;
  std::shared_ptr<const ModelSpace> space;
  std::vector<SampledRun> runs;
};

TrainingSet training_part(const LabelledRuns& data, const SampledRuns& sampled, const Split& split,
                          const std::vector<Labels>& labels) {
  TrainingSet set{.space = sampled.space, .classes = data.classes};
  for (std::size_t i = sampled.first; i < data.runs.size(); ++i) {
    if (i == split.run && split.held_out.empty()) continue;
    set.runs.push_back(training_run(data, i, sampled.runs[i - sampled.first]));
    set.runs.back().labels = split.training(labels[i], i);
  }
  return set;
}

/// Streams a run once through one tracker and each model's decoder. Returns each model's
/// measurements, by volume number.
std::vector<std::vector<Measurement>> decode_all(
    const RecordedRun& run, const std::vector<std::shared_ptr<const Model>>& models) {
  HeadTracker tracker(models.front()->space);
  tracker.start_run(run.info.repetition_time_s);
  std::vector<Decoder> decoders(models.begin(), models.end());
  std::vector results(models.size(), std::vector<Measurement>(run.volume_count));
  const auto source = run.open();
  while (const auto volume = source->next()) {
    const Tracking tracking = tracker.track(volume->number, volume->stored.decode(run.info.grid));
    parallel_for(decoders.size(),
                 [&](std::size_t i) { results[i][volume->number] = decoders[i].decode(tracking); });
    const Measurement& first = results.front()[volume->number];
    if (first.alignment && first.refusal) {
      log::warning("{}: refused, which counts as wrong: {}", run.name, first.refusal->reason);
    }
  }
  return results;
}

Outcomes outcomes_of(const LabelledRuns& data, const Split& split, const Labels& labels,
                     const std::vector<Measurement>& measurements) {
  const Labels truths = split.testing(labels);
  const Indices blocks =
      blocks_of(data.labels[split.run], data.runs[split.run].info.repetition_time_s);
  Outcomes outcomes;
  for (std::size_t i = 0; i < truths.size(); ++i) {
    if (truths[i] == kNoLabel) continue;
    const Measurement& measured = measurements[i];
    outcomes.push_back(
        {truths[i], measured.label, measured.probabilities, static_cast<int>(split.run), blocks[i],
         data.targets.empty() ? 0 : data.targets[split.run][i], measured.value.value_or(NAN)});
  }
  return outcomes;
}

/// One classifier's way through the folds.
class Contest {
 public:
  Contest(const LabelledRuns& data, std::string name, int permutations)
      : data_(&data),
        result_{.name = std::move(name)},
        labellings_(make_labellings(data, permutations)),
        shuffled_(permutations, Confusion(static_cast<int>(data.classes.size()))) {}

  /// Returns the held-out run's measurements.
  std::vector<Measurement> run_fold(const SampledRuns& sampled, const Split& split,
                                    const FixedSettings& fixed) {
    constexpr std::size_t kModelsAtOnce = 128;
    const TrainingSet set = training_part(*data_, sampled, split, data_->labels);
    const Tuning chosen = tune(set, result_.name, fixed);
    const std::vector<Matrix> smoothed = set.smoothed(chosen.settings.fwhm_mm);
    std::vector<Measurement> unshuffled;
    for (std::size_t first = 0; first < labellings_.size(); first += kModelsAtOnce) {
      std::vector<std::shared_ptr<const Model>> models(
          std::min(kModelsAtOnce, labellings_.size() - first));
      parallel_for(models.size(), [&](std::size_t i) {
        models[i] = std::make_shared<Model>(fit_model(
            training_part(*data_, sampled, split, labellings_[first + i]), smoothed, chosen));
      });
      auto measurements = decode_all(data_->runs[split.run], models);
      for (std::size_t i = 0; i < models.size(); ++i) {
        Outcomes outcomes =
            outcomes_of(*data_, split, labellings_[first + i][split.run], measurements[i]);
        if (first + i > 0) {
          shuffled_[first + i - 1] +=
              confusion_of(outcomes, static_cast<int>(data_->classes.size()));
          continue;
        }
        result_.folds.insert(result_.folds.begin(),
                             {split.name, chosen.settings, std::move(outcomes)});
        if (!result_.model) result_.model = models[i];
        unshuffled = std::move(measurements[i]);
      }
    }
    return unshuffled;
  }

  ClassifierResult finish() {
    for (const Confusion& confusion : shuffled_)
      result_.shuffled_accuracies.push_back(confusion.balanced_accuracy());
    return std::move(result_);
  }

 private:
  const LabelledRuns* data_;
  ClassifierResult result_;
  std::vector<std::vector<Labels>> labellings_;
  std::vector<Confusion> shuffled_;
};

}  // namespace

Outcomes ClassifierResult::pooled() const {
  Outcomes all;
  for (const FoldResult& fold : folds)
    all.insert(all.end(), fold.outcomes.begin(), fold.outcomes.end());
  return all;
}

Evaluation evaluate(const LabelledRuns& data, const std::vector<std::string>& classifiers,
                    const TrainingOptions& options, int permutations) {
  const std::vector<Split> splits = make_splits(data);
  std::vector<Contest> contests;
  contests.reserve(classifiers.size());
  for (const std::string& name : classifiers) contests.emplace_back(data, name, permutations);
  std::vector<std::vector<Measurement>> measurements(data.runs.size());
  SampledRuns sampled;
  // Backwards, so that only the last fold needs another reference than the first run's.
  for (auto split = splits.rbegin(); split != splits.rend(); ++split) {
    log::info("Leaving out {} ({} of {})", split->name, split - splits.rbegin() + 1, splits.size());
    const std::size_t first = split->run == 0 && split->held_out.empty() ? 1 : 0;
    if (!sampled.space || sampled.first != first) {
      sampled = {.first = first, .space = make_space(data.runs[first], options.mask)};
      sampled.runs = sample_runs(std::span(data.runs).subspan(first), sampled.space);
    }
    for (Contest& contest : contests) {
      measurements[split->run] = about("without " + split->name, [&] {
        return contest.run_fold(sampled, *split, options.fixed);
      });
    }
  }
  Evaluation result{.left_out = data.runs.size() > 1 ? "run" : "blocks"};
  for (Contest& contest : contests) result.classifiers.push_back(contest.finish());
  if (data.targets.empty()) result.motion_only = decode_from_motion(data, splits, measurements);
  return result;
}

}  // namespace boldloop
