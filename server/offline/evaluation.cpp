#include "offline/evaluation.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/parallel.hpp"
#include "pipeline/decoder.hpp"

namespace boldloop {
namespace {

/// Which volumes of which run are held out.
struct Split {
  std::string name;
  std::size_t run = 0;
  /// For each volume number; empty if the whole run is.
  std::vector<bool> held_out;
};

std::vector<Split> split_blocks(const LabelledRuns& data) {
  const Labels& labels = data.labels.front();
  const Indices blocks = blocks_of(labels, data.runs.front().info.repetition_time_s);
  Indices numbers;
  for (int i = 0; i < std::ssize(labels); ++i) {
    if (labels[i] != kNoLabel) numbers.push_back(i);
  }
  const Folds folds = make_folds({static_cast<int>(data.classes.size()), pick(labels, numbers),
                                  Indices(numbers.size()), pick(blocks, numbers)});
  if (folds.unit != "blocks") {
    throw Error("{}: a class has only one block, so none can be left out. Give more runs.",
                data.runs.front().path.string());
  }
  std::vector<Split> splits;
  for (int fold = 0; fold < folds.count; ++fold) {
    splits.push_back(
        {fmt::format("blocks {}/{}", fold + 1, folds.count), 0, std::vector<bool>(labels.size())});
    for (const int sample : folds.held_out(fold)) splits.back().held_out[numbers[sample]] = true;
  }
  return splits;
}

std::vector<Split> make_splits(const LabelledRuns& data) {
  if (data.runs.size() == 1) return split_blocks(data);
  std::vector<Split> splits;
  splits.reserve(data.runs.size());
  for (std::size_t i = 0; i < data.runs.size(); ++i) {
    splits.push_back({.name = data.runs[i].name, .run = i});
  }
  return splits;
}

Labels part_of(Labels labels, const Split& split, bool held_out) {
  for (std::size_t i = 0; i < split.held_out.size(); ++i) {
    if (split.held_out[i] != held_out) labels[i] = kNoLabel;
  }
  return labels;
}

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
    set.runs.push_back({&sampled.runs[i - sampled.first], part_of(labels[i], split, false),
                        data.runs[i].info.repetition_time_s});
  }
  return set;
}

struct Contender {
  std::shared_ptr<const Model> model;
  Labels truth;
};

/// Streams the run once through one tracker and each model's decoder.
std::vector<Confusion> score(const RecordedRun& run, const std::vector<Contender>& contenders) {
  const Model& first = *contenders.front().model;
  HeadTracker tracker(first.space);
  tracker.start_run(run.info.repetition_time_s);
  std::vector<Decoder> decoders;
  decoders.reserve(contenders.size());
  for (const Contender& contender : contenders) decoders.emplace_back(contender.model);
  std::vector decoded(contenders.size(), Labels(run.volume_count, kNoLabel));
  const auto source = run.open();
  while (const auto volume = source->next()) {
    const Tracking tracking = tracker.track(volume->number, volume->stored.decode(run.info.grid));
    parallel_for(decoders.size(), [&](std::size_t i) {
      const Measurement result = decoders[i].decode(tracking);
      decoded[i][volume->number] = result.label;
      if (i == 0 && result.alignment && result.refusal) {
        log::warning("{}: refused, which counts as wrong: {}", run.path.string(),
                     result.refusal->reason);
      }
    });
  }
  std::vector confusions(contenders.size(), Confusion(static_cast<int>(first.classes.size())));
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    for (std::size_t number = 0; number < run.volume_count; ++number) {
      const int truth = contenders[i].truth[number];
      if (truth != kNoLabel) confusions[i].add(truth, decoded[i][number]);
    }
  }
  return confusions;
}

/// Adds the fold's counts for each labelling to `pooled`.
FoldResult run_fold(const LabelledRuns& data, const SampledRuns& sampled, const Split& split,
                    const FixedSettings& fixed, const std::vector<std::vector<Labels>>& labellings,
                    std::vector<Confusion>& pooled) {
  constexpr std::size_t kModelsAtOnce = 128;
  const TrainingSet set = training_part(data, sampled, split, data.labels);
  FoldResult result{split.name, tune(set, fixed), Confusion(0)};
  const std::vector<Matrix> smoothed = set.smoothed(result.chosen.settings.fwhm_mm);
  for (std::size_t first = 0; first < labellings.size(); first += kModelsAtOnce) {
    std::vector<Contender> contenders(std::min(kModelsAtOnce, labellings.size() - first));
    parallel_for(contenders.size(), [&](std::size_t i) {
      const std::vector<Labels>& labels = labellings[first + i];
      contenders[i] = {std::make_shared<Model>(fit_model(
                           training_part(data, sampled, split, labels), smoothed, result.chosen)),
                       part_of(labels[split.run], split, true)};
    });
    const std::vector<Confusion> confusions = score(data.runs[split.run], contenders);
    for (std::size_t i = 0; i < confusions.size(); ++i) pooled[first + i] += confusions[i];
    if (first == 0) result.confusion = confusions.front();
  }
  return result;
}

}  // namespace

Evaluation evaluate(const LabelledRuns& data, const TrainingOptions& options, int permutations) {
  const Confusion none(static_cast<int>(data.classes.size()));
  const std::vector<Split> splits = make_splits(data);
  const auto labellings = make_labellings(data, permutations);
  std::vector pooled(labellings.size(), none);
  Evaluation result{.left_out = data.runs.size() > 1 ? "run" : "blocks", .pooled = none};
  SampledRuns sampled;
  // Backwards, so that only the last fold needs another reference than the first run's.
  for (auto split = splits.rbegin(); split != splits.rend(); ++split) {
    log::info("Leaving out {} ({} of {})", split->name, result.folds.size() + 1, splits.size());
    const std::size_t first = split->run == 0 && split->held_out.empty() ? 1 : 0;
    if (!sampled.space || sampled.first != first) {
      sampled = {.first = first, .space = make_space(data.runs[first], options.mask_file)};
      sampled.runs = sample_runs(std::span(data.runs).subspan(first), sampled.space);
    }
    result.folds.push_back(about("without " + split->name, [&] {
      return run_fold(data, sampled, *split, options.fixed, labellings, pooled);
    }));
  }
  std::ranges::reverse(result.folds);
  result.pooled = pooled.front();
  for (std::size_t i = 1; i < pooled.size(); ++i) {
    result.shuffled_accuracies.push_back(pooled[i].balanced_accuracy());
  }
  return result;
}

}  // namespace boldloop
