#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "imaging/motion.hpp"
#include "signal/motion_rule.hpp"
#include "signal/status.hpp"
#include "signal/volume_repair.hpp"

namespace boldloop {

/// A steady volume, and where the session's reference lies in it.
struct Frame {
  std::uint32_t number = 0;
  double time_s = 0;
  std::shared_ptr<const Image> image;
  Rigid reference_to_volume = Rigid::Identity();
  /// The volume's intensity divided by the reference's.
  double gain = 1;
  Displacement displacement;
  /// As in Tracking.
  HeadMotion motion;
};

struct Tracking {
  Status status = Status::ok;
  std::optional<Refusal> refusal;
  /// Since the run's first steady volume, and since the last volume whose position is known.
  std::optional<HeadMotion> motion;
  std::optional<double> framewise_displacement_mm;
  /// The session's reference, at the volume where the head settles: at a run's start, and after
  /// each jump. Sources are then aligned to it, and baselines restart.
  std::shared_ptr<const Image> settled_on;
  /// Whether that reference is this very volume.
  bool is_new_reference = false;
  /// The volumes that baselines learn from now, oldest first. A head that settles brings the
  /// earlier volumes of the settling window with it. If the status is ok, the last is this one.
  std::vector<Frame> frames;
  /// This volume, if its place is known, even if it is moving.
  std::optional<Frame> latest;
};

/// Follows the head through the runs of a session, from each volume and earlier ones. It knows
/// neither whose head it is nor what is measured in it.
class HeadTracker {
 public:
  /// After a jump the new baseline starts in mid-task, and needs this long to mean anything.
  static constexpr double kRecoveryS = 20;

  void start_run(double repetition_time_s, const MotionRule& motion_rule);
  /// Numbers must rise within a run, and its grid stay the same.
  Tracking track(std::uint32_t number, Image volume);
  /// Waits for the head to settle again, as after a jump.
  void resettle() { run_.following = false; }
  /// The next run makes a reference of its own.
  void drop_reference() { must_drop_reference_ = true; }

 private:
  struct Reference {
    std::shared_ptr<const Image> image;
    Realigner realigner;
    /// From the reference that the run began with, which keeps its motion in one frame.
    Rigid from_first = Rigid::Identity();
    /// Of the last volume that could be followed.
    Realignment fit;
  };

  struct Run {
    double repetition_time_s = 0;
    MotionRule motion_rule;
    SettlingWindow window{1};
    VolumeRepair repair;
    /// Set while the head is not being followed.
    std::optional<double> unsettled_since_s;
    bool following = false;
    /// From the run's first reference to its first steady volume, and to the last one followed.
    std::optional<Rigid> first_pose;
    std::optional<Rigid> last_pose;
    double usual_residual = 0;
    double usual_displacement_mm = 0;
    int displacements = 0;
    double withheld_until_s = 0;
  };

  [[nodiscard]] double time_of(std::uint32_t number) const {
    return number * run_.repetition_time_s;
  }
  std::optional<Tracking> follow(Reference& reference, const SettlingWindow::Entry& volume);
  Tracking settle(const SettlingWindow::Entry& volume);
  /// Of the settling window, if it looks like the session's reference.
  std::optional<std::vector<Realignment>> fits_to_reference();
  std::optional<std::vector<Realignment>> replace_reference();
  Tracking place(Reference& reference, const SettlingWindow::Entry& volume, const Realignment& fit);

  std::optional<Reference> reference_;
  bool must_drop_reference_ = false;
  Run run_;
};

}  // namespace boldloop
