#include "cli/session_summary.hpp"

#include <fmt/core.h>

#include "cli/decision_table.hpp"

namespace boldloop::cli {

void print_session_summary(const v1::SessionStatus& session) {
  fmt::print("Session {}, model {:.12}\n", session.session(), session.model_hash());
  if (!session.journal_failure().empty())
    fmt::print("  NOT RECORDED: {}\n", session.journal_failure());
  for (const v1::RunStatus& run : session.runs()) {
    fmt::print("  Run {} ({}): {}, {} of {} volumes with a value", run.ordinal(), run.run(),
               outcome_word(run.outcome()), run.decided_volumes(), run.volumes());
    if (run.has_refusal()) {
      fmt::print("; refused: {}", run.refusal().reason());
    } else if (run.has_alignment()) {
      fmt::print("; similarity {:.2f}, {:.0f}% of the weight in view", run.alignment().similarity(),
                 100 * run.alignment().retained_weight());
      if (run.alignment().lesion_weight() > 0)
        fmt::print(", {:.0f}% lost to the lesion", 100 * run.alignment().lesion_weight());
    }
    fmt::print("\n");
    for (const std::string& alarm : run.alarms()) fmt::print("    ALARM: {:?}\n", alarm);
  }
}

}  // namespace boldloop::cli
