#include "offline/motion_control.hpp"

#include <algorithm>
#include <utility>

#include "models/classifiers.hpp"
#include "offline/training_set.hpp"
#include "signal/running_mean.hpp"

namespace boldloop {
namespace {

constexpr int kFeatures = 13;
constexpr double kDriftS = 60;

/// A row for each volume; zeros where the motion is unknown.
Matrix motion_features(const std::vector<Measurement>& run, double repetition_time_s) {
  Matrix features = Matrix::Zero(std::ssize(run), kFeatures);
  RunningMean<double> baseline(kDriftS);
  Eigen::ArrayXd last = Eigen::ArrayXd::Zero(6);
  for (int i = 0; i < std::ssize(run); ++i) {
    const auto& motion = run[i].motion;
    if (!motion) continue;
    Eigen::ArrayXd pose(6);
    pose << motion->translation_mm, motion->rotation_rad;
    features.row(i).head(6) = (pose - std::exchange(last, pose)).cast<float>();
    baseline.remove_from(pose, i * repetition_time_s);
    features.row(i).segment(6, 6) = pose.cast<float>();
    features(i, kFeatures - 1) = static_cast<float>(run[i].framewise_displacement_mm.value_or(0));
  }
  return features;
}

}  // namespace

Outcomes decode_from_motion(const LabelledRuns& data, const std::vector<Split>& splits,
                            const std::vector<std::vector<Measurement>>& measurements) {
  Matrix features(0, kFeatures);
  std::vector<Eigen::Index> first_rows;
  for (std::size_t run = 0; run < data.runs.size(); ++run) {
    const Matrix own =
        motion_features(measurements[run], data.runs[run].info.acquisition.repetition_time_s);
    first_rows.push_back(features.rows());
    features.conservativeResize(features.rows() + own.rows(), Eigen::NoChange);
    features.bottomRows(own.rows()) = own;
  }
  Outcomes outcomes;
  for (const Split& split : splits) {
    Problem problem{.class_count = static_cast<int>(data.classes.size())};
    for (std::size_t run = 0; run < data.runs.size(); ++run) {
      if (!measurements[run].empty())
        std::ranges::copy(split.training(data.labels[run], run),
                          std::back_inserter(problem.labels));
    }
    const Eigen::RowVectorXf spreads = features(problem.labelled(), Eigen::all)
                                           .array()
                                           .square()
                                           .colwise()
                                           .mean()
                                           .sqrt()
                                           .max(1e-6F);
    problem.features =
        features * (spreads * std::sqrt(float{kFeatures})).cwiseInverse().asDiagonal();
    const Scores decisions = fit_lda(problem, {.shrinkage = 0.1}).decisions(problem.features);
    for (const int run : split.runs) {
      const Labels truths = split.testing(data.labels[run]);
      const Indices blocks =
          blocks_of(data.labels[run], data.runs[run].info.acquisition.repetition_time_s);
      for (int i = 0; i < std::ssize(truths); ++i) {
        if (truths[i] == kNoLabel) continue;
        Outcome& outcome =
            outcomes.emplace_back(Outcome{.truth = truths[i], .run = run, .block = blocks[i]});
        decisions.row(first_rows[run] + i).maxCoeff(&outcome.decoded);
      }
    }
  }
  return outcomes;
}

}  // namespace boldloop
