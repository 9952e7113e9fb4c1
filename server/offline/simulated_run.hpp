#pragma once

#include <memory>
#include <string>
#include <vector>

#include "imaging/motion.hpp"
#include "offline/simulated_head.hpp"
#include "store/events.hpp"
#include "store/recorded_run.hpp"

namespace boldloop {

struct ScanSetup {
  Grid grid = centred_grid({64, 64, 36}, {3, 3, 3.5});
  double repetition_time_s = 2;
  std::size_t volume_count = 150;
  /// Where the head lies at the start.
  HeadMotion position;
  double gain = 1;
  /// For block order, drift, motion and noise.
  std::uint64_t seed = 0;
  /// Labelled with SimulatedRun's conditions. By default, blocks of each in a random order.
  std::optional<std::vector<Event>> events;
};

/// A block-design run with known truth: haemodynamic responses of up to 1.5%, unsteady first
/// volumes, drift, motion, and thermal and physiological noise.
class SimulatedRun {
 public:
  static const std::array<std::string, SimulatedHead::kConditions> kConditionNames;

  SimulatedRun(std::shared_ptr<const SimulatedHead> head, ScanSetup setup);

  [[nodiscard]] const ScanSetup& setup() const { return setup_; }
  [[nodiscard]] const std::vector<Event>& events() const { return events_; }
  /// From the head's own space to the scanner's.
  [[nodiscard]] Rigid pose(std::size_t volume) const;
  /// Depends on nothing but the setup and the number. Safe from any thread.
  [[nodiscard]] Image render(std::size_t volume) const;
  /// The run as if read from a file.
  [[nodiscard]] RecordedRun recorded() const;

 private:
  [[nodiscard]] double activity(int condition, double time_s) const;

  std::shared_ptr<const SimulatedHead> head_;
  ScanSetup setup_;
  std::vector<Event> events_;
  std::vector<HeadMotion> motion_;
  /// How the drift varies across the field of view, for each millimetre.
  Vec3 drift_slope_;
};

}  // namespace boldloop
