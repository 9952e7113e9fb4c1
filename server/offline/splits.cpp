#include "offline/splits.hpp"

#include "base/error.hpp"
#include "offline/training_set.hpp"

namespace boldloop {
namespace {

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

}  // namespace

std::vector<Split> make_splits(const LabelledRuns& data) {
  if (data.runs.size() == 1) return split_blocks(data);
  std::vector<Split> splits;
  splits.reserve(data.runs.size());
  for (std::size_t i = 0; i < data.runs.size(); ++i) {
    splits.push_back({.name = data.runs[i].name, .run = i});
  }
  return splits;
}

Labels Split::training(Labels labels, std::size_t of) const {
  for (std::size_t i = 0; of == run && i < labels.size(); ++i) {
    if (held_out.empty() || held_out[i]) labels[i] = kNoLabel;
  }
  return labels;
}

Labels Split::testing(Labels labels) const {
  for (std::size_t i = 0; i < held_out.size(); ++i) {
    if (!held_out[i]) labels[i] = kNoLabel;
  }
  return labels;
}

}  // namespace boldloop
