#pragma once

#include <memory>

#include "scanner/volume_source.hpp"
#include "study/visit.hpp"

namespace boldloop {

/// What one volume number yields.
struct Step {
  /// An update without timestamps.
  v1::JournalRecord output;
  /// Each with the name of its source, which is empty for a served model.
  std::vector<std::pair<std::string, Alignment>> rulings;
  /// Set if this volume is now the session's reference.
  std::shared_ptr<const Image> new_reference;
  std::optional<Rigid> reference_to_volume;
};

/// A session's computation, from its journal's inputs to its outputs. The daemon and a replay both
/// are this.
class Engine {
 public:
  /// For the session that `opened` describes. `model` is the one that it names, if any.
  static std::unique_ptr<Engine> make(const v1::SessionOpened& opened,
                                      const std::shared_ptr<const ModelFile>& model);
  virtual ~Engine() = default;

  /// Without a served model, before each run.
  virtual void prepare(const PreparedRun& /*run*/) {}
  virtual void mark(const v1::Block& /*marker*/) {}
  virtual void start_run(const RunInfo& info) = 0;
  /// It must see every number of a run, in order; null stands for a volume that never came.
  virtual Step process(std::uint32_t number, const v1::Volume* volume) = 0;
  /// Returns false if no head is refused.
  virtual bool allow_other_head() = 0;
  virtual void allow_phase_encoding() = 0;
  /// Where the run's adaptive ranges stand.
  [[nodiscard]] virtual std::vector<Range> ranges() const { return {}; }
};

}  // namespace boldloop
