#pragma once

#include <memory>

#include "signal/head_tracker.hpp"
#include "signal/model_points.hpp"
#include "signal/source.hpp"

namespace boldloop {

/// The stages of the chain that depend on the kind of source. It serves one run.
class SourceReader {
 public:
  virtual ~SourceReader() = default;

  /// What the source is called in a refusal.
  [[nodiscard]] virtual const char* noun() const = 0;
  /// Carries the source to the head once that has settled. It fills in how much of the source is
  /// lost there, and any refusal.
  virtual void place(const Placement& placement, Alignment& alignment) = 0;
  virtual Eigen::ArrayXd project(const Placement& placement) = 0;

  /// The RMS of each cleaned projection in training. Empty if it is not known.
  [[nodiscard]] virtual Eigen::ArrayXd usual_spreads() const { return {}; }
  /// Nothing if its projections are not cleaned.
  [[nodiscard]] virtual std::optional<Recipe> recipe() const { return std::nullopt; }
  /// `cleaned` is null while there is no baseline, or no value is wanted. `step_s` is the time
  /// since a value was last wanted, or one TR after a restart.
  virtual SourceValue interpret(const Eigen::ArrayXd& projections, const Eigen::ArrayXd* cleaned,
                                double step_s) = 0;
  /// Forgets all earlier volumes.
  virtual void restart() {}
};

// Each kind of source has its reader in a file of its own.
std::unique_ptr<SourceReader> make_reader(const DecoderSource& source);
std::unique_ptr<SourceReader> make_reader(const RegionSource& source);
std::unique_ptr<SourceReader> make_reader(const PatternSource& source);
std::unique_ptr<SourceReader> make_reader(const Source& source);

/// Where an aligned source lies in a frame.
Placement placement_in(const Frame& frame, const Alignment& alignment);

/// Aligns a source to a steady `scan` and places it there, as a new session would.
Alignment try_on(const Source& source, const std::shared_ptr<const Image>& scan);

}  // namespace boldloop
