#include "cli/decision_table.hpp"

#include <fmt/core.h>

#include "offline/motion_table.hpp"
#include "store/run_status.hpp"
#include "study/run_tables.hpp"

namespace boldloop::cli {

std::string decision_header(const std::vector<std::string>& classes) {
  std::string header = classes.empty() ? "run\tvolume\tvalue" : "run\tvolume\tlabel";
  for (const char* kind : {"decision", "probability"}) {
    for (const std::string& name : classes) header += fmt::format("\t{}_{}", kind, name);
  }
  return fmt::format("{}\t{}\tstatus", header, kMotionColumns);
}

std::string decision_row(std::uint32_t run, std::uint32_t volume,
                         const v1::Measurement& measurement, std::size_t class_count) {
  const std::string result = measurement.label().empty()
                                 ? table_cell(measurement.has_value(), measurement.value())
                                 : measurement.label();
  std::string row = fmt::format("{}\t{}\t{}", run, volume, result);
  for (const auto* values : {&measurement.decisions(), &measurement.probabilities()}) {
    for (int i = 0; std::cmp_less(i, class_count); ++i) {
      row += '\t' + table_cell(i < values->size() ? std::optional(values->Get(i)) : std::nullopt);
    }
  }
  return fmt::format("{}\t{}\t{}", row, motion_cells(measurement.motion()),
                     status_word(measurement.status()));
}

namespace {

std::string feedback_header(const v1::RunStarted& run) {
  std::string header = "condition\tfeedback\tscore\tfeedback_status\tflags";
  for (const std::string& name : run.signals()) header += "\tsignal_" + name;
  return header;
}

std::string feedback_cells(const v1::RunStarted& run, const v1::VolumeUpdate& update) {
  const v1::Feedback& feedback = update.feedback();
  std::string cells = fmt::format("{}\t{}\t{}\t{}\t{}", feedback.condition(),
                                  table_cell(feedback.has_value(), feedback.value()),
                                  table_cell(feedback.has_score(), feedback.score()),
                                  status_word(feedback.status()), flag_cell(feedback));
  for (const std::string& name : run.signals())
    cells += '\t' + table_cell(value_of(update.measurement().signals(), name));
  return cells;
}

/// A study's run has decisions only if it has a classifier and is not blinded.
bool has_decisions(const v1::RunStarted& run) {
  return !run.has_protocol() || !run.classes().empty();
}

}  // namespace

std::string table_header(const v1::RunStarted& run) {
  const std::string header = has_decisions(run)
                                 ? decision_header({run.classes().begin(), run.classes().end()})
                                 : fmt::format("run\tvolume\t{}\tstatus", kMotionColumns);
  return run.has_protocol() ? header + '\t' + feedback_header(run) : header;
}

std::string table_row(const v1::RunStarted& run, const v1::VolumeUpdate& update) {
  const v1::Measurement& measured = update.measurement();
  const std::string row =
      has_decisions(run)
          ? decision_row(run.ordinal(), update.volume(), measured, run.classes_size())
          : fmt::format("{}\t{}\t{}\t{}", run.ordinal(), update.volume(),
                        motion_cells(measured.motion()), status_word(measured.status()));
  return run.has_protocol() ? row + '\t' + feedback_cells(run, update) : row;
}

}  // namespace boldloop::cli
