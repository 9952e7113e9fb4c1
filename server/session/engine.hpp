#pragma once

#include <map>

#include "feedback/processor.hpp"
#include "scanner/volume_source.hpp"
#include "study/visit.hpp"

namespace boldloop {

/// What one volume number yields.
struct Step {
  /// An update without timestamps.
  v1::JournalRecord output;
  std::vector<Ruling> rulings;
  /// Set if this volume is now the session's reference.
  std::shared_ptr<const Image> new_reference;
  std::optional<Rigid> reference_to_volume;
};

/// Without the reference's run and volume, which only the session knows.
v1::Alignment to_message(const Ruling& ruling);

/// The plan of every run in a session that serves this model.
Plan served_plan(const v1::SessionOpened& opened, const ModelFile& file);

/// The files that a session's first record names. Each is null if it names none.
struct SessionFiles {
  /// The model that decodes every run, outside a study.
  std::shared_ptr<const ModelFile> served;
  /// The participant's head from an earlier session.
  std::shared_ptr<const ModelFile> head;
};

/// A session's processor, spoken to in its journal's messages. The daemon, its recovery, a replay
/// and `decode` all use this.
class Engine {
 public:
  Engine(const v1::SessionOpened& opened, const SessionFiles& files,
         const Overrides& overrides = {});

  /// Before the scan. A run that nobody planned gets the served model, or is only followed.
  void prepare(const PreparedRun& run);
  /// If no run is prepared, this is one that nobody planned, and `id` names it.
  void start_run(const RunInfo& info, const std::string& id = {});
  /// It must see every number of a run, in order; null stands for a volume that never came.
  Step process(std::uint32_t number, const v1::Volume* volume);
  /// Acts on a marker, an override, a run's end or its setting aside, and passes over any other
  /// record. Returns false for an override of a head when no head is refused.
  bool apply(const v1::JournalRecord& record);

  /// Where the run's adaptive ranges stand.
  [[nodiscard]] std::vector<Range> ranges() const { return processor_.ranges(); }
  /// Whose session this is; null while that is not known.
  [[nodiscard]] std::shared_ptr<const Image> head() const { return processor_.head(); }

 private:
  enum class Stage : std::uint8_t { between_runs, planned, scanning };

  v1::Study study_;
  std::optional<Plan> served_;
  Processor processor_;
  Stage stage_ = Stage::between_runs;
  /// A run that is only recorded may show anybody, so it says nothing about whose session this is.
  bool is_only_recorded_ = false;
  Grid grid_;
  /// The processor's number for each run, by its id.
  std::map<std::string, int> run_numbers_;
};

}  // namespace boldloop
