#pragma once

#include "store/labels.hpp"
#include "study/visit.hpp"

namespace boldloop::cli {

/// What `decode --study` is told.
struct PilotOptions {
  Path study;
  std::string protocol;
  /// For the study file's {participant}; by default that of the first run's BIDS name.
  std::string participant;
  /// Takes the place of the study's first model.
  Path model;
  /// Each is NAME=FILE. A mask among them lies on the first run.
  std::vector<std::string> sources;
  /// For a protocol with markers: one file for each run or for all. By default the runs' own.
  std::vector<Path> events;
};

/// Plans recorded runs as a study would for a participant in its real arm, without a data folder.
class PilotSession {
 public:
  /// Reads the study file, its models and its masks. Throws if the protocol lacks something.
  PilotSession(const PilotOptions& options, const std::vector<RecordedRun>& runs);

  [[nodiscard]] const v1::Study& study() const { return file_.settings; }
  /// `ranges` are where the last run left the signals'; empty before the first.
  [[nodiscard]] PreparedRun next_run(const std::vector<Range>& ranges) const;
  /// What a display would have sent during that run; none unless the protocol takes markers.
  [[nodiscard]] std::vector<v1::Block> markers(std::size_t run) const;

 private:
  StudyFile file_;
  PreparedRun run_;
  std::vector<std::vector<Event>> events_;
};

}  // namespace boldloop::cli
