#include "offline/simulated_dataset.hpp"
#include "offline/simulated_run.hpp"
#include "store/study/names.hpp"

namespace boldloop {
namespace {

std::optional<std::size_t> pattern_of(const v1::Study& study, const v1::Condition& condition) {
  const v1::Signal* const signal = find_named(study.signals(), condition.signal());
  const std::string& name = signal != nullptr ? signal->class_name() : condition.name();
  std::optional<std::size_t> pattern = find_name(SimulatedRun::kConditionNames, name);
  for (const v1::Source& model : study.sources()) {
    if (!pattern)
      pattern = find_name(std::vector(model.classes().begin(), model.classes().end()), name);
  }
  return signal != nullptr ? pattern.value_or(0) : pattern;
}

}  // namespace

std::vector<SimulatedTask> tasks_of(const v1::Study& study) {
  constexpr int kShortestRun = 12;
  std::vector<SimulatedTask> tasks;
  for (const v1::Protocol& protocol : study.protocols()) {
    if (protocol.by_markers()) continue;
    std::vector<Event> events;
    for (const v1::Block& block : protocol.blocks()) {
      const auto pattern = pattern_of(study, *find_named(study.conditions(), block.condition()));
      if (!pattern) continue;
      events.push_back({block.onset_s() + study.dummy_volumes() * study.repetition_time_s(),
                        block.duration_s(),
                        SimulatedRun::kConditionNames[*pattern % SimulatedHead::kConditions]});
    }
    tasks.push_back({protocol.name(),
                     protocol.volumes() > 0 ? static_cast<int>(protocol.volumes()) : kShortestRun,
                     events});
  }
  return tasks;
}

}  // namespace boldloop
