#pragma once

#include <memory>
#include <optional>

#include <fmt/core.h>

#include "boldloop/v1/journal.pb.h"
#include "doctor/checkup.hpp"
#include "signal/source.hpp"

namespace boldloop::doctor {

/// What the checks share. Each may use what those before it have learned.
struct Examination {
  SiteConfig site;
  std::function<void(const Finding&)> report;
  /// The served model, or the study's models and regions.
  std::vector<Source> sources;
  std::optional<double> repetition_time_s;
  /// Of the scanner's newest volume.
  std::optional<std::size_t> voxels;
  /// Empty unless the study has that output.
  std::string pyneal;
  /// The model, target and study, as a session would record them. Empty if they cannot be served.
  v1::SessionOpened served;
  bool has_daemon = false;

  /// Reports what `work` returns, or its failure. Its subject need not be set.
  void check(const std::string& subject, const std::function<Finding()>& work) const;
  [[nodiscard]] double assumed_tr_s() const { return repetition_time_s.value_or(2); }
};

template <typename... Args>
Finding ok(fmt::format_string<Args...> format, Args&&... args) {
  return {.text = fmt::format(format, std::forward<Args>(args)...)};
}

template <typename... Args>
Finding warning(fmt::format_string<Args...> format, Args&&... args) {
  return {.verdict = Verdict::warning, .text = fmt::format(format, std::forward<Args>(args)...)};
}

void check_model(Examination& exam);
void check_study(Examination& exam, const std::string& participant);
void check_export_folder(Examination& exam);
void check_data_folder(Examination& exam);
void check_ports(const Examination& exam);
void check_daemon(const Examination& exam);
void check_speed(const Examination& exam);

}  // namespace boldloop::doctor
