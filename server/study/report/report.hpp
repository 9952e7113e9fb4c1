#pragma once

#include "store/json_message.hpp"
#include "store/session_record.hpp"
#include "study/allocation.hpp"

/// The report's sections. Each is JSON for the page's layout.
namespace boldloop {

/// What a report is about: one session, or all of a study's.
struct ReportData {
  /// `path` is a session's folder or a data folder. What blinding hides is not read.
  static ReportData read(const Path& path, const std::vector<std::string>& without = {});

  /// The latest session's.
  [[nodiscard]] const v1::Study& study() const { return sessions.back().opened().settings(); }
  /// Those that count and were planned, or all complete ones outside a study.
  [[nodiscard]] std::vector<std::pair<const SessionRecord*, const RunRecord*>> counted_runs() const;
  /// Empty while blinded, and without arms.
  [[nodiscard]] const std::string& arm_of(const std::string& participant) const {
    return allocation.arm_of(participant).name();
  }

  StudyFolder folder;
  bool is_blinded = false;
  Allocation allocation;
  /// Oldest first; never empty.
  std::vector<SessionRecord> sessions;
  /// Participants whose sessions are left out.
  std::vector<std::string> without;
};

Json session_section(const ReportData& data, const SessionRecord& session);
Json success_section(const ReportData& data);
Json artefact_section(const ReportData& data);
std::string schedule_text(const ReportData& data);
std::string methods_paragraph(const ReportData& data);
/// The ten steps of Heunis et al. 2020.
Json denoising_section(const ReportData& data);
Json checklist_section(const ReportData& data);

/// One page, with nothing to load.
std::string report_page(const ReportData& data);

}  // namespace boldloop
