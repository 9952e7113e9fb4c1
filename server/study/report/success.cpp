#include "study/report/success.hpp"

#include "pipeline/feedback/connectivity.hpp"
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
  // A correlation is of a block only once its whole window is.
  const v1::Signal* const settings = find_named(study.signals(), signal);
  const int window = settings != nullptr
                         ? Connectivity::length(settings->window_s(), run.start.repetition_time_s())
                         : 0;
  int volumes_in_block = 0;
  for (const v1::VolumeUpdate& update : run.updates) {
    const v1::Condition* const condition =
        find_named(study.conditions(), update.measurement().condition());
    const bool is_new = std::exchange(last, condition) != condition;
    const bool is_judged = condition != nullptr &&
                           condition->role() == v1::Condition::ROLE_REGULATE &&
                           (!is_fed_back || condition->signal() == signal);
    if (is_judged && is_new)
      blocks.push_back({condition, {}, Estimate::of(std::exchange(latest_rest, {})).mean});
    volumes_in_block = is_new ? 1 : volumes_in_block + 1;
    const auto value = value_of(update.measurement().signals(), signal);
    if (!value || (!is_judged && !update.measurement().is_rest())) continue;
    if (volumes_in_block <= window && is_judged)
      blocks.back().values.clear();  // A short block keeps its last.
    if (volumes_in_block < window && !is_judged) continue;
    (is_judged ? blocks.back().values : latest_rest).push_back(*value);
    if (!is_judged) all_rest.push_back(*value);
  }

  for (const Stretch& block : blocks)
    all_regulation.insert(all_regulation.end(), block.values.begin(), block.values.end());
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
