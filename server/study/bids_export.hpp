#pragma once

#include "store/session_record.hpp"
#include "study/study_folder.hpp"

namespace boldloop {

/// The BOLD file of a run that counts.
Path bold_path(const StudyFolder& folder, const v1::RunIdentity& run);

/// Writes one session's runs into the study's BIDS dataset. All of it comes from the journal, so it
/// can be written again at any time.
class BidsExport {
 public:
  explicit BidsExport(const Path& session_folder)
      : folder_(StudyFolder::around(session_folder)),
        session_(session_folder / kJournalFileName, folder_.open_seal()) {}

  /// Writes what has ended or changed since the last call, and returns each run's BOLD file. A run
  /// that has not ended is written only if `unfinished` is set.
  std::vector<Path> update(bool unfinished = false);
  /// Writes all but the volumes again.
  void rewrite_tables();

 private:
  struct Written {
    Path bold;
    std::size_t revision = 0;
  };

  [[nodiscard]] Path place_of(const RunRecord& run) const;
  /// Where it still lies as a run that counts, if a crash came before it was moved. Else empty.
  [[nodiscard]] Path earlier_place_of(const RunRecord& run) const;
  [[nodiscard]] Path table_path(const Path& bold, const char* name) const;
  void write_volumes(const RunRecord& run, const Path& bold) const;
  void write_tables(const RunRecord& run, const Path& bold) const;
  void remove(const Path& bold) const;
  void describe_dataset() const;

  StudyFolder folder_;
  SessionRecord session_;
  std::vector<Written> written_;
};

}  // namespace boldloop
