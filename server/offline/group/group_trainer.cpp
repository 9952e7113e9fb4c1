#include "offline/group/group_trainer.hpp"

#include <algorithm>
#include <mutex>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "base/progress.hpp"
#include "offline/evidence.hpp"
#include "offline/group/work_files.hpp"
#include "offline/mask_report.hpp"

namespace boldloop {
namespace {

constexpr std::size_t kFolds = 5;

/// Enough for a small group to learn its noise from, and about one for each block in a large one.
int means_per_class(std::size_t people, std::size_t classes) {
  constexpr std::size_t kUsualRows = 480;
  constexpr std::size_t kMostRows = 1500;
  const std::size_t cells = people * classes;
  return static_cast<int>(
      std::max({kUsualRows / cells, std::min<std::size_t>(kMostRows / cells, 4), std::size_t{1}}));
}

/// Cuts each class's samples into up to `count` stretches. Returns each sample's, and their labels.
std::pair<Indices, Labels> stretches_of(const Labels& labels, int class_count, int count) {
  Indices stretches(labels.size());
  Labels stretch_labels;
  for (int label = 0; label < class_count; ++label) {
    const auto size = static_cast<int>(std::ranges::count(labels, label));
    const int parts = std::min(size, count);
    int seen = 0;
    for (std::size_t i = 0; i < labels.size(); ++i) {
      if (labels[i] == label)
        stretches[i] = static_cast<int>(stretch_labels.size()) + seen++ * parts / size;
    }
    stretch_labels.insert(stretch_labels.end(), parts, label);
  }
  return {stretches, stretch_labels};
}

}  // namespace

GroupTrainer::GroupTrainer(const Database& database, FixedSettings fixed)
    : database_(&database), fixed_(fixed), data_(database.entries.size()) {
  // The means are taken under one baseline for each fit, so there is no other to try.
  fixed_.drift_s = recipe_for(false).memory_s;
  fixed_.memory_s = recipe_for(true).memory_s;
  const Indices people = database.included();
  if (people.size() < 2)
    throw Error("a group needs two people, but {} are left. See above.", people.size());
  const auto classes = database.cohort.data.classes.size();
  MaskReport report(database.masks, database.space->mask);
  std::mutex reporting;
  Progress progress("Averaging volumes", people.size());
  parallel_for(people.size(), [&](std::size_t i) {
    PersonData& own = data_[people[i]];
    for (const int run : database.entries[people[i]].usable) {
      own.runs.push_back(
          rows_of(database.entries[people[i]].result.runs(run),
                  database.cohort.people[people[i]].job.runs(run).repetition_time_s()));
    }
    const std::vector<Matrix> values = values_of(people[i]);
    const int per_class = means_per_class(people.size(), classes);
    own.unscheduled = average(volumes_of({people[i]}, false), values, per_class);
    own.scheduled = average(volumes_of({people[i]}, true), values, per_class);
    const std::scoped_lock lock(reporting);
    for (const Matrix& run : values) report.add(run);
    progress.advance();
  });
  report.write_to(mask_reports_);
}

Recipe GroupTrainer::recipe_for(bool is_scheduled) const {
  return {is_scheduled, is_scheduled ? fixed_.memory_s.value_or(kDecoderMemoryS)
                                     : fixed_.drift_s.value_or(HUGE_VAL)};
}

GroupTrainer::Means GroupTrainer::average(const TrainingSet& set, const std::vector<Matrix>& values,
                                          int per_class) const {
  const auto [stretches, labels] =
      stretches_of(set.sample_labels(), static_cast<int>(set.classes.size()), per_class);
  Means means{.labels = labels};
  means.run.values =
      Features(set, values, recipe_for(set.is_scheduled)).means(stretches, std::ssize(labels));
  for (std::uint32_t row = 0; row < labels.size(); ++row)
    means.run.rows.push_back({.number = row, .decided = true, .place = static_cast<int>(row)});
  return means;
}

std::vector<Matrix> GroupTrainer::values_of(int person) const {
  const Database::Entry& entry = database_->entries[person];
  std::vector<Matrix> values;
  values.reserve(entry.usable.size());
  for (const int run : entry.usable)
    values.push_back(read_values(values_file(entry.folder, run), database_->columns));
  return values;
}

TrainingSet GroupTrainer::means_of(const Indices& people, bool is_scheduled) const {
  TrainingSet set{.space = database_->space,
                  .classes = database_->cohort.data.classes,
                  .drift_free = true,
                  .is_scheduled = is_scheduled};
  for (const int person : people) {
    const Means& means = is_scheduled ? data_[person].scheduled : data_[person].unscheduled;
    set.runs.push_back({.sampled = &means.run,
                        .rows = means.run.rows,
                        .labels = means.labels,
                        .timing = {.repetition_time_s = RunInfo::kLongestTrS}});
  }
  return set;
}

TrainingSet GroupTrainer::volumes_of(const Indices& people, bool is_scheduled) const {
  TrainingSet set{.space = database_->space, .classes = database_->cohort.data.classes};
  for (const int person : people) {
    const Indices runs = database_->runs_of(person);
    for (std::size_t i = 0; i < runs.size(); ++i)
      set.runs.push_back(training_run(database_->cohort.data, runs[i], data_[person].runs[i]));
  }
  return is_scheduled ? set.in_study() : set;
}

void GroupTrainer::calibrate_on_volumes(const Indices& people, bool automatic, Part& part) const {
  // Each person is decoded by a model of the others, and also projected by the final one.
  Tuning& chosen = part.chosen;
  const bool is_scheduled = chosen.settings.recipe.uses_blocks;
  const ModelSpace& space = *database_->space;
  std::vector<Decoder> others;
  for (std::size_t fold = 0; fold < std::min(kFolds, people.size()); ++fold) {
    Indices rest;
    for (std::size_t i = 0; i < people.size(); ++i) {
      if (i % kFolds != fold) rest.push_back(people[i]);
    }
    const TrainingSet set = means_of(rest, is_scheduled);
    others.push_back(fit_decoder(set, set.smoothed(chosen.settings.fwhm_mm), chosen));
  }
  const Maps final_maps = part.decoder.effective_maps(space);
  std::vector<Scores> decisions(people.size());
  Scores squares(people.size(), final_maps.rows());
  parallel_for(people.size(), [&](std::size_t i) {
    const std::vector<Matrix> values = values_of(people[i]);
    const TrainingSet set = volumes_of({people[i]}, is_scheduled);
    const Features features(set, values, chosen.settings.recipe);
    const Decoder& other = others[i % kFolds];
    decisions[i] = other.head.decide_all(features.projections(other.effective_maps(space)));
    squares.row(static_cast<Eigen::Index>(i)) =
        features.projections(final_maps).array().square().colwise().mean();
  });
  Scores all(0, decisions.front().cols());
  for (const Scores& own : decisions) {
    all.conservativeResize(all.rows() + own.rows(), Eigen::NoChange);
    all.bottomRows(own.rows()) = own;
  }

  const Validator validator(volumes_of(people, is_scheduled));
  const double gain_before = chosen.gains.front();
  const double sharpness = validator.score(validator.unseen(all)).calibration.sharpness;
  chosen.scale_gains(sharpness);
  const HeldOut evidence = choose_filter(validator, validator.unseen(sharpness * all),
                                         persistences_to_try(fixed_, automatic), chosen);
  Decoder& decoder = part.decoder;
  decoder.map_spreads = squares.colwise().mean().cwiseSqrt().transpose();
  decoder.head.gain *= chosen.gains.front() / gain_before;
  decoder.persistence_s = chosen.settings.hyper.persistence_s.value_or(0);
  decoder.sharpness = chosen.score.calibration.sharpness;
  if (is_scheduled) decoder.feedback_gain = validator.feedback_gain(evidence, chosen.score);
  chosen.fold_unit = "people";
}

GroupTrainer::Part GroupTrainer::fit_part(const std::string& classifier, const Indices& people,
                                          bool is_scheduled) const {
  const TrainingSet set = means_of(people, is_scheduled);
  FixedSettings for_means = fixed_;
  for_means.persistence_s = 0;
  Part part{.chosen = tune(set, classifier, for_means)};
  part.decoder = fit_decoder(set, set.smoothed(part.chosen.settings.fwhm_mm), part.chosen);
  calibrate_on_volumes(people, classifier == kAutomatic, part);
  return part;
}

GroupTrainer::Result GroupTrainer::fit(const std::string& classifier, const Indices& people) const {
  const TrainingSet volumes = volumes_of(people, false);
  Part part = fit_part(classifier, people, false);
  Result result{blank_model(volumes), {part.chosen}};
  result.model.unscheduled = std::move(part.decoder);

  Indices rested = people;
  std::erase_if(rested, [&](int person) { return data_[person].scheduled.labels.empty(); });
  if (rested.size() < 2 || !volumes.in_study().has_enough_of(volumes)) return result;
  part = fit_part(classifier, rested, true);
  result.model.scheduled = std::move(part.decoder);
  result.chosen.scheduled = std::move(part.chosen);
  return result;
}

TrainedModel GroupTrainer::train(const std::string& classifier) const {
  const Indices people = database_->included();
  const auto [model, chosen] = fit(classifier, people);
  TrainedModel trained{model, mask_reports_};
  Indices runs;
  for (const int person : people) {
    trained.provenance.add_people(database_->cohort.people[person].name);
    std::ranges::copy(database_->runs_of(person), std::back_inserter(runs));
  }
  describe(database_->cohort.data, runs, volumes_of(people, false), chosen, trained.provenance);
  return trained;
}

}  // namespace boldloop
