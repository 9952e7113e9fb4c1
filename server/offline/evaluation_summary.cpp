#include <algorithm>
#include <numeric>

#include <boost/math/distributions/students_t.hpp>

#include "offline/evaluation_report.hpp"
#include "store/json_message.hpp"

namespace boldloop {
namespace {

Json scores_of(const Outcomes& outcomes, const LabelledRuns& data) {
  if (!data.targets.empty()) {
    const RegressionScore score = regression_score(outcomes);
    return {{"correlation", score.correlation},
            {"rms_error", score.rms_error},
            {"volumes", outcomes.size()},
            {"undecided_volumes", std::ranges::count_if(outcomes, [](const Outcome& one) {
               return std::isnan(one.value);
             })}};
  }
  const Confusion confusion = confusion_of(outcomes, static_cast<int>(data.classes.size()));
  Json rows;
  for (const auto& row : confusion.counts().rowwise())
    rows.push_back(std::vector(row.begin(), row.end()));
  return {{"balanced_accuracy", confusion.balanced_accuracy()},
          {"volumes", outcomes.size()},
          {"undecided_volumes", confusion.undecided()},
          {"confusion", rows}};
}

void add_class_figures(const Outcomes& outcomes, const std::vector<std::string>& classes,
                       Json& summary) {
  const auto count = static_cast<int>(classes.size());
  summary["interval"] = bootstrap_interval(outcomes, count);
  summary["p_value"] = permutation_p_value(outcomes, count);
  summary["lag_volumes"] = mean_lag_volumes(outcomes);
  summary["auc"] = 0.0;

  for (int label = 0; label < count; ++label) {
    const Roc roc = roc_of(outcomes, label);
    summary["auc"] = summary["auc"].get<double>() + roc.area / count;
    summary["roc"].push_back(
        {{"class", classes[label]}, {"auc", roc.area}, {"points", roc.points}});
  }
}

/// People differ far more than one person's blocks do, so they are the independent units.
std::array<double, 2> interval_over_people(const Json& summary) {
  const Json& folds = summary["folds"];
  Eigen::ArrayXd scores(folds.size());
  std::ranges::transform(folds, scores.begin(),
                         [](const Json& fold) { return fold["balanced_accuracy"].get<double>(); });
  const auto count = static_cast<double>(scores.size());
  const double half = boost::math::quantile(boost::math::students_t(count - 1), 0.975) *
                      std::sqrt((scores - scores.mean()).square().sum() / (count - 1) / count);
  const double centre = summary["balanced_accuracy"];
  return {std::max(centre - half, 0.0), std::min(centre + half, 1.0)};
}

void add_strategy_figures(const ClassifierResult& result, Json& summary) {
  const auto count = static_cast<double>(result.folds.size());
  double seconds = 0;
  double correlation = 0;
  for (const FoldResult& fold : result.folds) {
    seconds += fold.seconds / count;
    correlation += fold.alpha_correlation.value_or(NAN) / count;
  }
  summary["seconds"] = seconds;
  if (!std::isnan(correlation)) summary["alpha_correlation"] = correlation;
}

/// The figures of one way of serving, pooled and for each fold.
Json figures_of(const ClassifierResult& result, Outcomes FoldResult::* outcomes,
                Settings FoldResult::* settings, const LabelledRuns& data, bool by_person) {
  const Outcomes pooled = result.pooled(outcomes);
  Json summary = scores_of(pooled, data);
  if (data.targets.empty()) add_class_figures(pooled, data.classes, summary);
  for (const FoldResult& fold : result.folds) {
    Json entry{{"held_out", fold.held_out}, {"options", (fold.*settings).as_options()}};
    entry.update(scores_of(fold.*outcomes, data));
    summary["folds"].push_back(entry);
  }
  if (by_person) summary["interval"] = interval_over_people(summary);
  return summary;
}

Json summarise_one(const ClassifierResult& result, const LabelledRuns& data,
                   const Evaluation& whole) {
  const bool by_person = whole.left_out == "subject";
  Json summary{{"classifier", result.name},
               {"strategy", kStrategyNames[static_cast<int>(result.strategy)]}};
  Json study =
      figures_of(result, &FoldResult::study_outcomes, &FoldResult::study_settings, data, by_person);
  study.erase("roc");
  const char* const score = data.targets.empty() ? "balanced_accuracy" : "correlation";
  summary["in_study"] = study[score];
  summary.update(figures_of(result, &FoldResult::outcomes, &FoldResult::settings, data, by_person));
  for (std::size_t i = 0; i < result.folds.size(); ++i) {
    Json& entry = summary["folds"][i];
    entry["in_study"] = study["folds"][i][score];
    if (const auto alike = result.folds[i].alpha_correlation) entry["alpha_correlation"] = *alike;
  }
  summary["study"] = study;
  // Only when asked for, as times differ from one call to the next.
  if (std::ranges::any_of(whole.classifiers,
                          [](const auto& one) { return one.strategy != Strategy::move_model; }))
    add_strategy_figures(result, summary);
  if (const auto& shuffled = result.shuffled_accuracies; !shuffled.empty()) {
    const auto count = static_cast<double>(shuffled.size());
    const auto as_good = std::ranges::count_if(
        shuffled, [&](double x) { return x >= summary["balanced_accuracy"].get<double>(); });
    summary["permutations"] = {
        {"count", shuffled.size()},
        {"mean_accuracy", std::reduce(shuffled.begin(), shuffled.end()) / count},
        {"p_value", (static_cast<double>(as_good) + 1) / (count + 1)}};
  }
  return summary;
}

}  // namespace

Json summarise(const Evaluation& evaluation, const LabelledRuns& data) {
  Json each = Json::array();
  for (const ClassifierResult& result : evaluation.classifiers)
    each.push_back(summarise_one(result, data, evaluation));
  Json summary = each.front();
  summary.erase("roc");
  summary["left_out"] = evaluation.left_out;
  if (data.targets.empty()) {
    const auto count = static_cast<int>(data.classes.size());
    const double p_value = permutation_p_value(evaluation.motion_only, count);
    summary["chance"] = 1.0 / count;
    summary["classes"] = data.classes;
    summary["motion_only"] = {
        {"balanced_accuracy", confusion_of(evaluation.motion_only, count).balanced_accuracy()},
        {"p_value", p_value},
        {"above_chance", p_value < 0.05}};
  } else {
    summary["target"] = data.target_name;
  }
  summary["classifiers"] = each;
  return summary;
}

}  // namespace boldloop
