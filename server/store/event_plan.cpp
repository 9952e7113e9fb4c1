#include "store/event_plan.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "store/sidecar.hpp"
#include "store/study/plan_message.hpp"

namespace boldloop {

Plan plan_from_events(const RecordedRun& run, std::vector<Event> events, double delay_s,
                      const std::string& rest) {
  Plan plan{.has_schedule = true, .settings = {}};
  std::vector<std::string> rests{"rest", "baseline", "fixation", "fix",
                                 "iti",  "isi",      "blank",    rest};
  if (const std::optional<v1::Study> study = study_that_recorded(run.path)) {
    plan.dummy_volumes = study->dummy_volumes();
    plan.settings = settings_of(*study);
    rests = {rest};
    for (const v1::Condition& condition : study->conditions()) {
      if (condition.role() == v1::Condition::ROLE_REST) rests.push_back(condition.name());
    }
  }
  plan.settings.delay_s = delay_s;

  std::erase_if(events, [&](const Event& event) {
    const auto& name = event.trial_type ? event.trial_type : event.label;
    return !event.onset_s || !(event.duration_s > 0) || !name || find_name(rests, *name);
  });
  std::ranges::stable_sort(events, {}, &Event::onset_s);
  const double start_s = plan.dummy_volumes * run.info.acquisition.repetition_time_s;
  std::vector<Block> blocks;
  for (const Event& event : events) {
    const double onset_s = event.onset_s.value_or(0) - start_s;
    Block block{
        .condition = 1, .onset_s = onset_s, .end_s = onset_s + event.duration_s.value_or(0)};
    // Of two events that overlap, the later takes over, and lasts until both have ended.
    if (!blocks.empty() && blocks.back().end_s > onset_s)
      block.end_s = std::max(block.end_s, std::exchange(blocks.back().end_s, onset_s));
    blocks.push_back(block);
  }
  plan.schedule = {{{.name = "rest"}, {.name = "task", .role = Condition::Role::task}},
                   std::move(blocks)};
  return plan;
}

}  // namespace boldloop
