#include "study/report/success.hpp"

#include "signal/correlation_signal.hpp"
#include "store/study/names.hpp"
#include "study/run_tables.hpp"

namespace boldloop {

namespace {

/// The volumes that stand for one block, or for the rest between two.
struct Stretch {
  const v1::Condition* condition = nullptr;
  int volumes = 0;
  std::vector<double> values;
};

/// A correlation counts once its whole `window` is in the stretch; a shorter regulation keeps its
/// last. Outside regulation, only settled rest counts.
std::vector<Stretch> stretches_of(const v1::Study& study, const RunRecord& run,
                                  const std::string& signal, int window) {
  std::vector<Stretch> stretches;
  for (const v1::VolumeUpdate& update : run.updates) {
    const v1::Condition* const condition =
        find_named(study.conditions(), update.measurement().condition());
    if (condition == nullptr) continue;
    if (stretches.empty() || stretches.back().condition != condition)
      stretches.push_back({condition});
    Stretch& stretch = stretches.back();
    ++stretch.volumes;
    const auto value = value_of(update.measurement().signals(), signal);
    const bool regulates = condition->role() == v1::Condition::ROLE_REGULATE;
    if (!value || (!regulates && (!update.measurement().is_rest() || stretch.volumes < window)))
      continue;
    if (stretch.volumes <= window) stretch.values.clear();
    stretch.values.push_back(*value);
  }
  return stretches;
}

void append(const std::vector<double>& values, std::vector<double>& to) {
  to.insert(to.end(), values.begin(), values.end());
}

}  // namespace

Success measure_success(const v1::Study& study, const RunRecord& run, const std::string& signal) {
  const bool is_fed_back =
      std::ranges::count(study.conditions(), signal, &v1::Condition::signal) > 0;
  const v1::Signal* const settings = find_named(study.signals(), signal);
  const std::vector<Stretch> stretches = stretches_of(
      study, run, signal,
      settings != nullptr
          ? CorrelationSignal::length(settings->window_s(), run.start.repetition_time_s())
          : 0);
  const auto regulates = [](const Stretch& one) {
    return one.condition->role() == v1::Condition::ROLE_REGULATE;
  };
  std::vector<double> all_rest;
  for (const Stretch& stretch : stretches) {
    if (!regulates(stretch)) append(stretch.values, all_rest);
  }
  Success success;
  std::vector<double> latest_rest;
  std::vector<double> rests;
  std::vector<double> regulations;
  std::size_t block = 0;
  for (const Stretch& stretch : stretches) {
    if (!regulates(stretch)) append(stretch.values, latest_rest);
    if (!regulates(stretch) || (is_fed_back && stretch.condition->signal() != signal)) continue;
    const double before = Estimate::of(latest_rest.empty() ? all_rest : latest_rest).mean;
    const double during = Estimate::of(stretch.values).mean;
    ++block;
    if (!std::isnan(during - before)) {
      success.changes.push_back(stretch.condition->down() ? before - during : during - before);
      success.blocks.push_back(block);
      rests.push_back(before);
      regulations.push_back(during);
    }
    latest_rest.clear();
  }
  success.rest = Estimate::of(rests).mean;
  success.regulation = Estimate::of(regulations).mean;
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
