#include "study/report/success.hpp"

#include "store/study/names.hpp"
#include "study/run_tables.hpp"

namespace boldloop {

Success measure_success(const v1::Study& study, const RunRecord& run, const std::string& signal) {
  const bool is_fed_back =
      std::ranges::count(study.conditions(), signal, &v1::Condition::signal) > 0;
  struct Stretch {
    const v1::Condition* condition = nullptr;
    std::vector<double> values;
    double rest_before = NAN;
  };
  std::vector<Stretch> blocks;
  std::vector<double> all_rest;
  std::vector<double> all_regulation;
  std::vector<double> latest_rest;
  const v1::Condition* last = nullptr;
  for (const v1::VolumeUpdate& update : run.updates) {
    const v1::Condition* const condition =
        find_named(study.conditions(), update.measurement().condition());
    const bool is_new = std::exchange(last, condition) != condition;
    const bool is_judged = condition != nullptr &&
                           condition->role() == v1::Condition::ROLE_REGULATE &&
                           (!is_fed_back || condition->signal() == signal);
    if (is_judged && is_new)
      blocks.push_back({condition, {}, Estimate::of(std::exchange(latest_rest, {})).mean});
    const auto value = value_of(update.measurement().signals(), signal);
    if (!value || (!is_judged && !update.measurement().is_rest())) continue;
    (is_judged ? blocks.back().values : latest_rest).push_back(*value);
    (is_judged ? all_regulation : all_rest).push_back(*value);
  }

  Success success{.rest = Estimate::of(all_rest).mean,
                  .regulation = Estimate::of(all_regulation).mean};
  for (const auto& [condition, values, rest_before] : blocks) {
    const double change =
        Estimate::of(values).mean - (std::isnan(rest_before) ? success.rest : rest_before);
    if (!std::isnan(change)) success.changes.push_back(condition->down() ? -change : change);
  }
  return success;
}

std::string unit_of(const v1::Signal& signal) {
  switch (signal.kind()) {
    case v1::Signal::KIND_PROBABILITY:
      return "probability";
    case v1::Signal::KIND_PERCENT_CHANGE:
      return "% signal change";
    case v1::Signal::KIND_CORRELATION:
      return "correlation";
    default:
      return "decision value";
  }
}

}  // namespace boldloop
