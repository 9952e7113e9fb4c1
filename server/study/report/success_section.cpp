#include <map>

#include <fmt/core.h>

#include "render/plot.hpp"
#include "store/run_status.hpp"
#include "store/study/names.hpp"
#include "study/report/report.hpp"
#include "study/report/success.hpp"
#include "study/visit.hpp"

namespace boldloop {
namespace {

struct Result {
  v1::RunIdentity run;
  std::string arm;
  Success success;
  double mean = NAN;
  /// Among the participant's runs with signals in that visit, from 1.
  int place = 0;
  int alarms = 0;
};
using Results = std::vector<Result>;

Results results_of(const ReportData& data, const std::string& signal) {
  Results results;
  std::map<std::pair<std::string, std::uint32_t>, int> places;
  for (const auto& [session, run] : data.counted_runs()) {
    const v1::RunIdentity& identity = run->plan.identity();
    if (!has_signals(identity.kind())) continue;
    const int place = ++places[{identity.participant(), identity.visit()}];
    const Success success = measure_success(session->opened().settings(), *run, signal);
    if (!success.changes.empty())
      results.push_back({identity, data.arm_of(identity.participant()), success,
                         Estimate::of(success.changes).mean, place, run->status.alarms_size()});
  }
  std::ranges::sort(results, {}, [](const Result& one) {
    return std::tuple(one.run.participant(), one.run.visit(), one.place);
  });
  return results;
}

std::vector<std::string> arms_of(const v1::Study& study) {
  return study.arms().empty() ? std::vector<std::string>{""} : names_of(study.arms());
}

/// The mean at each x.
Plot::Line mean_line(const std::string& arm, std::size_t colour,
                     const std::map<double, std::vector<double>>& values) {
  Plot::Line line{.name = arm.empty() ? "mean" : arm,
                  .colour = plot_colour(colour),
                  .has_dots = true,
                  .width = 3};
  for (const auto& [x, all] : values) line.points.emplace_back(x, Estimate::of(all).mean);
  return line;
}

std::string across_runs(const Results& results, const std::vector<std::string>& arms,
                        const std::string& unit) {
  Plot plot{.x_label = "visit . run; thin lines are participants",
            .y_label = unit,
            .height = 250,
            .y_includes = {0}};
  std::map<std::pair<std::uint32_t, int>, double> x_of;
  for (const Result& result : results) x_of[{result.run.visit(), result.place}] = 0;
  for (auto& [key, x] : x_of) {
    plot.categories.push_back(fmt::format("{}.{}", key.first, key.second));
    x = static_cast<double>(plot.categories.size());
  }
  for (std::size_t arm = 0; arm < arms.size(); ++arm) {
    std::map<std::string, Plot::Line> people;
    std::map<double, std::vector<double>> values;
    for (const Result& result : results) {
      if (result.arm != arms[arm]) continue;
      const double x = x_of[{result.run.visit(), result.place}];
      people
          .try_emplace(result.run.participant(),
                       Plot::Line{.colour = plot_colour(arm), .width = 0.6})
          .first->second.points.emplace_back(x, result.mean);
      values[x].push_back(result.mean);
    }
    for (const auto& [person, line] : people) plot.lines.push_back(line);
    if (!values.empty()) plot.lines.push_back(mean_line(arms[arm], arm, values));
  }
  return draw(plot);
}

std::string within_runs(const Results& results, const std::vector<std::string>& arms,
                        const std::string& unit) {
  Plot plot{.x_label = "block of the run", .y_label = unit, .height = 190, .y_includes = {0}};
  for (std::size_t arm = 0; arm < arms.size(); ++arm) {
    std::map<double, std::vector<double>> values;
    for (const Result& result : results) {
      if (result.arm != arms[arm]) continue;
      for (std::size_t i = 0; i < result.success.changes.size(); ++i) {
        const std::size_t block = result.success.blocks[i];
        values[static_cast<double>(block)].push_back(result.success.changes[i]);
        while (plot.categories.size() < block)
          plot.categories.push_back(std::to_string(plot.categories.size() + 1));
      }
    }
    if (!values.empty()) plot.lines.push_back(mean_line(arms[arm], arm, values));
  }
  return draw(plot);
}

/// The slope of a straight line through values that are one step apart.
double slope_of(const std::vector<double>& values) {
  const auto count = std::ssize(values);
  const Eigen::VectorXd steps =
      Eigen::VectorXd::LinSpaced(count, 0, static_cast<double>(count - 1)).array() -
      static_cast<double>(count - 1) / 2;
  return steps.dot(Eigen::VectorXd::Map(values.data(), count)) / steps.squaredNorm();
}

struct Group {
  std::vector<double> means;
  std::vector<double> slopes;
};

Group group_of(const Results& results, v1::Protocol::Kind kind, const std::string& arm) {
  std::map<std::string, std::vector<double>> people;
  for (const Result& result : results) {
    if (result.run.kind() == kind && result.arm == arm)
      people[result.run.participant()].push_back(result.mean);
  }
  Group group;
  for (const auto& [person, runs] : people) {
    group.means.push_back(Estimate::of(runs).mean);
    if (runs.size() > 1) group.slopes.push_back(slope_of(runs));
  }
  return group;
}

Json group_rows(const Results& results, const v1::Study& study) {
  const auto real = std::ranges::find(study.arms(), v1::Arm::KIND_REAL, &v1::Arm::kind);
  Json rows = Json::array();
  for (const auto kind : {v1::Protocol::KIND_FEEDBACK, v1::Protocol::KIND_TRANSFER}) {
    for (const std::string& arm : arms_of(study)) {
      const Group group = group_of(results, kind, arm);
      if (group.means.empty()) continue;
      const Estimate own = Estimate::of(group.means);
      const bool has_rival = real != study.arms().end() && real->name() != arm;
      const Estimate difference =
          has_rival ? Estimate::of(group_of(results, kind, real->name()).means).minus(own)
                    : Estimate();
      rows.push_back({{"kind", kind_word(kind)},
                      {"arm", arm.empty() ? "all" : arm},
                      {"people", group.means.size()},
                      {"success", own.text()},
                      {"gain", Estimate::of(group.slopes).text()},
                      {"difference", has_rival ? difference.text() : ""},
                      {"p", has_rival ? number_text(difference.p_value(), 4) : ""}});
    }
  }
  return rows;
}

}  // namespace

Json success_section(const ReportData& data) {
  Json signals = Json::array();
  const std::vector<std::string> arms = arms_of(data.study());
  for (const v1::Signal& signal : data.study().signals()) {
    const Results results = results_of(data, signal.name());
    if (results.empty() || data.is_blinded) continue;
    Json runs;
    for (const Result& result : results) {
      runs.push_back({{"participant", result.run.participant()},
                      {"arm", result.arm},
                      {"run", run_title(result.run)},
                      {"alarms", result.alarms > 0 ? std::to_string(result.alarms) : ""},
                      {"blocks", result.success.changes.size()},
                      {"rest", number_text(result.success.rest)},
                      {"regulation", number_text(result.success.regulation)},
                      {"success", Estimate::of(result.success.changes).text()}});
    }
    signals.push_back({{"signal", signal.name()},
                       {"unit", unit_of(signal)},
                       {"across", across_runs(results, arms, unit_of(signal))},
                       {"within", within_runs(results, arms, unit_of(signal))},
                       {"groups", group_rows(results, data.study())},
                       {"runs", runs}});
  }
  return signals;
}

}  // namespace boldloop
