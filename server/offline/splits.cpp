#include "offline/splits.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "offline/training_set.hpp"
#include "store/bids.hpp"

namespace boldloop {
namespace {

std::vector<Split> split_blocks(const LabelledRuns& data) {
  const Labels& labels = data.labels.front();
  const Indices blocks = blocks_of(labels, data.runs.front().info.acquisition.repetition_time_s);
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
    splits.push_back({fmt::format("blocks {}/{}", fold + 1, folds.count),
                      {0},
                      std::vector<bool>(labels.size())});
    for (const int sample : folds.held_out(fold)) splits.back().held_out[numbers[sample]] = true;
  }
  return splits;
}

}  // namespace

std::vector<Split> split_runs(const LabelledRuns& data) {
  if (data.runs.size() == 1) return split_blocks(data);
  std::vector<Split> splits;
  splits.reserve(data.runs.size());
  for (int i = 0; i < std::ssize(data.runs); ++i) splits.push_back({data.runs[i].name, {i}});
  return splits;
}

std::vector<Split> split_sessions(const LabelledRuns& data) {
  std::vector<Split> splits;
  std::map<std::string, std::size_t> places;
  for (int i = 0; i < std::ssize(data.runs); ++i) {
    const RecordedRun& run = data.runs[i];
    if (run.info.study.empty()) {
      throw Error("{}: its session is unknown. Name it as BIDS does: sub-1_ses-2_..._bold.nii.gz.",
                  run.path.string());
    }
    const auto [place, is_new] = places.try_emplace(run.info.study, splits.size());
    const std::string label = bids_entities(run.path)["ses"];
    if (is_new) splits.push_back({label.empty() ? "the session of " + run.name : "ses-" + label});
    splits[place->second].runs.push_back(i);
  }
  if (splits.size() < 2)
    throw Error("all runs are of one session. Give those of another too, or leave out runs.");
  return splits;
}

bool Split::hides(std::size_t run) const {
  return held_out.empty() && std::ranges::count(runs, run) > 0;
}

Labels Split::training(Labels labels, std::size_t of) const {
  if (hides(of)) std::ranges::fill(labels, kNoLabel);
  for (std::size_t i = 0; i < held_out.size(); ++i) {
    if (held_out[i]) labels[i] = kNoLabel;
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
