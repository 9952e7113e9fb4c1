#include "offline/training_set.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "imaging/spatial_operator.hpp"
#include "signal/baseline.hpp"

namespace boldloop {
namespace {

constexpr int kFewestVolumes = 4;

bool starts_stretch(const std::vector<SampledRun::Row>& rows, std::size_t i) {
  return i == 0 || rows[i].stretch != rows[i - 1].stretch;
}

int label_of(const SampledRun::Row& row, const TrainingSet::Run& run) {
  return row.decided ? run.labels[row.number] : kNoLabel;
}

}  // namespace

Indices blocks_of(const Labels& labels, double repetition_time_s) {
  constexpr double kLongestGapS = 6;
  return number_blocks(labels, static_cast<int>(kLongestGapS / repetition_time_s));
}

Labels TrainingSet::sample_labels() const {
  Labels labels;
  for (const Run& run : runs) {
    for (const SampledRun::Row& row : run.rows) {
      if (label_of(row, run) != kNoLabel) labels.push_back(label_of(row, run));
    }
  }
  return labels;
}

TrainingSet TrainingSet::in_study() const {
  TrainingSet set = *this;
  set.is_scheduled = true;
  for (Run& run : set.runs) {
    std::erase_if(run.rows, [&](const SampledRun::Row& row) {
      return !run.motion_rule || run.motion_rule->rejects(row.displacement);
    });
    // When the baseline is ready does not depend on the values, and hardly on its memory.
    Baseline<float> baseline({.uses_blocks = true, .memory_s = kDecoderMemoryS}, run.timing);
    Eigen::ArrayXf no_values;
    for (std::size_t i = 0; i < run.rows.size(); ++i) {
      if (starts_stretch(run.rows, i)) baseline.restart();
      if (!baseline.remove_from(no_values, run.rows[i].time_s, run.rows[i].motion))
        run.rows[i].decided = false;
    }
  }
  return set;
}

bool TrainingSet::has_enough_of(const TrainingSet& whole) const {
  const Labels labels = sample_labels();
  for (int label = 0; label < std::ssize(classes); ++label) {
    if (std::ranges::count(labels, label) < kFewestVolumes) return false;
  }
  return 2 * labels.size() >= whole.sample_labels().size() && (!base || base->scheduled);
}

Design TrainingSet::design() const {
  Design design{.class_count = static_cast<int>(classes.size())};
  for (int i = 0; i < std::ssize(runs); ++i) {
    const Indices blocks = blocks_of(runs[i].labels, runs[i].timing.repetition_time_s);
    for (const SampledRun::Row& row : runs[i].rows) {
      if (label_of(row, runs[i]) == kNoLabel) continue;
      design.labels.push_back(label_of(row, runs[i]));
      design.runs.push_back(i);
      design.blocks.push_back(blocks[row.number]);
    }
  }
  for (int label = 0; label < design.class_count; ++label) {
    if (const auto count = std::ranges::count(design.labels, label); count < kFewestVolumes) {
      throw Error(
          "the class '{}' has {} steady volumes to train on, but needs {}. Add runs, or "
          "leave it out with --classes.",
          classes[label], count, kFewestVolumes);
    }
  }
  return design;
}

std::vector<Matrix> TrainingSet::smoothed(double fwhm_mm) const {
  std::vector<Matrix> result(runs.size());
  parallel_for(runs.size(), [&](std::size_t i) {
    result[i] = runs[i].sampled->values;
    if (fwhm_mm == 0) return;
    SpatialOperator smoothing(space->reference.grid, space->mask, fwhm_mm);
    for (auto row : result[i].rowwise()) smoothing.apply(span_of(row));
  });
  return result;
}

Problem TrainingSet::outline() const {
  Problem problem{.class_count = static_cast<int>(classes.size()), .for_each = parallel_for};
  for (const Run& run : runs) {
    double last_s = -HUGE_VAL;
    for (std::size_t i = 0; i < run.rows.size(); ++i) {
      const SampledRun::Row& row = run.rows[i];
      if (starts_stretch(run.rows, i)) last_s = -HUGE_VAL;
      if (!row.decided) continue;
      problem.labels.push_back(run.labels[row.number]);
      if (!run.targets.empty()) problem.targets.push_back(run.targets[row.number]);
      problem.steps_s.push_back(row.time_s - last_s);
      last_s = row.time_s;
    }
  }
  const Indices blocks = design().distinct_blocks();
  problem.blocks.assign(problem.labels.size(), -1);
  std::size_t sample = 0;
  for (const int row : problem.labelled()) problem.blocks[row] = blocks[sample++];
  return problem;
}

template <typename Voxels, typename Visit>
void Features::for_each_row(const Voxels& voxels, Visit visit) const {
  Eigen::ArrayXf values;
  for (std::size_t i = 0; i < set_->runs.size(); ++i) {
    const auto& rows = set_->runs[i].rows;
    Baseline<float> baseline(recipe_, set_->runs[i].timing);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (starts_stretch(rows, row)) baseline.restart();
      values = (*smoothed_)[i].row(rows[row].place)(voxels);
      if (!set_->drift_free) baseline.remove_from(values, rows[row].time_s, rows[row].motion);
      if (rows[row].decided) visit(label_of(rows[row], set_->runs[i]), values);
    }
  }
}

std::vector<Anova> Features::sums(const Indices& group_of_sample) const {
  std::vector<Anova> groups(
      std::ranges::max(group_of_sample) + 1,
      {static_cast<int>(set_->classes.size()), std::ssize(set_->space->mask)});
  std::size_t sample = 0;
  for_each_row(Eigen::all, [&](int label, const Eigen::ArrayXf& values) {
    if (label != kNoLabel) groups[group_of_sample[sample++]].add(values, label);
  });
  return groups;
}

Matrix Features::means(const Indices& group_of_sample, Eigen::Index count) const {
  Matrix sums = Matrix::Zero(count, std::ssize(set_->space->mask));
  Eigen::ArrayXf sizes = Eigen::ArrayXf::Zero(count);
  std::size_t sample = 0;
  for_each_row(Eigen::all, [&](int label, const Eigen::ArrayXf& values) {
    if (label == kNoLabel) return;
    sizes[group_of_sample[sample]] += 1;
    sums.row(group_of_sample[sample++]).array() += values;
  });
  return sums.array().colwise() / sizes;
}

Scores Features::projections(const Maps& maps) const {
  const Indices used = weighted_columns(maps);
  return product_transposed(columns(used, Eigen::ArrayXf::Ones(std::ssize(used))),
                            Matrix(pick_columns(maps, used)))
      .cast<double>();
}

Matrix Features::columns(const Indices& voxels, const Eigen::ArrayXf& scales) const {
  Eigen::Index count = 0;
  for (const auto& run : set_->runs)
    count += std::ranges::count_if(run.rows, &SampledRun::Row::decided);
  Matrix result(count, std::ssize(voxels));
  Eigen::Index row = 0;
  // Eigen would copy a vector of indices for each row.
  for_each_row(Eigen::ArrayXi::Map(voxels.data(), std::ssize(voxels)),
               [&](int, const Eigen::ArrayXf& values) { result.row(row++) = values / scales; });
  return result;
}

}  // namespace boldloop
