#include "cli/decision_table.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "offline/motion_table.hpp"

namespace boldloop::cli {

std::string status_word(v1::Status status) {
  const std::string name = v1::Status_Name(status);
  return name.empty() ? "unknown" : folded(name.substr(name.find('_') + 1));
}

std::string outcome_word(v1::RunOutcome outcome) {
  if (outcome == v1::RUN_OUTCOME_UNSPECIFIED) return "running";
  return outcome == v1::RUN_OUTCOME_COMPLETE ? "complete" : "aborted";
}

std::string decision_header(const std::vector<std::string>& classes) {
  std::string header = classes.empty() ? "run\tvolume\tvalue" : "run\tvolume\tlabel";
  for (const char* kind : {"decision", "probability"}) {
    for (const std::string& name : classes) header += fmt::format("\t{}_{}", kind, name);
  }
  return fmt::format("{}\t{}\tstatus", header, kMotionColumns);
}

std::string decision_row(std::uint32_t run, std::uint32_t volume,
                         const v1::Measurement& measurement, std::size_t class_count) {
  const std::string result =
      measurement.label().empty()
          ? table_cell(measurement.has_value() ? std::optional(measurement.value()) : std::nullopt)
          : measurement.label();
  std::string row = fmt::format("{}\t{}\t{}", run, volume, result);
  for (const auto* values : {&measurement.decisions(), &measurement.probabilities()}) {
    for (int i = 0; std::cmp_less(i, class_count); ++i) {
      row += '\t' + table_cell(i < values->size() ? std::optional(values->Get(i)) : std::nullopt);
    }
  }
  const v1::Motion& sent = measurement.motion();
  std::optional<HeadMotion> motion;
  if (sent.translation_mm_size() == 3 && sent.rotation_rad_size() == 3) {
    motion = {Vec3(sent.translation_mm().data()), Vec3(sent.rotation_rad().data())};
  }
  std::optional<double> displacement_mm;
  if (sent.has_framewise_displacement_mm()) displacement_mm = sent.framewise_displacement_mm();
  return fmt::format("{}\t{}\t{}", row, motion_cells(motion, displacement_mm),
                     status_word(measurement.status()));
}

}  // namespace boldloop::cli
