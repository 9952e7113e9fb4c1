#pragma once

#include <algorithm>
#include <string>

#include <fmt/core.h>

#include "boldloop/v1/roster.pb.h"

namespace boldloop {

/// "visit 2, feedback 3".
inline std::string run_title(const v1::RunIdentity& run) {
  return fmt::format("visit {}, {} {}", run.visit(), run.protocol(), run.number());
}

inline v1::SessionRun session_run(const v1::KeptRun& run) {
  v1::SessionRun name;
  name.set_session(run.session());
  name.set_ordinal(run.ordinal());
  return name;
}

/// Among a list of KeptRun or of SessionRun.
auto find_run(auto& runs, const std::string& session, std::uint32_t ordinal) {
  return std::ranges::find_if(
      runs, [&](const auto& run) { return run.session() == session && run.ordinal() == ordinal; });
}

/// Whether each of the `wanted` runs is in the list.
bool has_runs(const auto& runs, const auto& wanted) {
  return std::ranges::all_of(wanted, [&](const auto& run) {
    return find_run(runs, run.session(), run.ordinal()) != runs.end();
  });
}

}  // namespace boldloop
