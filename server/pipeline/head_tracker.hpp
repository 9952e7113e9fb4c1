#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "pipeline/head_check.hpp"
#include "pipeline/settling_window.hpp"
#include "pipeline/volume_repair.hpp"

namespace boldloop {

/// A steady volume, and where the model lies in it.
struct Placement {
  std::uint32_t number = 0;
  double time_s = 0;
  std::shared_ptr<const Image> image;
  /// For a group's model: its warp comes before `model_to_volume`.
  std::shared_ptr<const Adaptation> adaptation;
  Rigid model_to_volume = Rigid::Identity();
  /// The volume's intensity divided by the model's. Dividing by it keeps global changes, which
  /// are larger than any class's signal, out of decisions.
  double gain = 1;
  /// The same two from the session's reference, for other models to follow.
  Rigid reference_to_volume = Rigid::Identity();
  double gain_since_reference = 1;
  double framewise_displacement_mm = 0;
};

struct Tracking {
  Status status = Status::ok;
  std::optional<Refusal> refusal;
  /// Since the run's first steady volume, and since the last volume whose position is known.
  std::optional<HeadMotion> motion;
  std::optional<double> framewise_displacement_mm;
  /// Set when a ruling was made at this volume. Baselines restart with it.
  std::optional<Alignment> alignment;
  /// The volumes that baselines learn from now, this one last. A ruling brings the earlier
  /// volumes of the settling window with it. Never empty if the status is ok.
  std::vector<Placement> placements;
  /// This volume, if its place is known, even if it is moving.
  std::optional<Placement> latest;
};

/// Refusals that do not apply.
struct Overrides {
  bool any_head = false;
  bool any_phase_encoding = false;
};

/// Knows where the model lies in each volume of a session, from that volume and earlier ones.
/// Training and serving share it. It reads no weights, so many decoders can follow one tracker.
class HeadTracker {
 public:
  /// After a jump the new baseline starts in mid-task, and needs this long to mean anything.
  static constexpr double kRecoveryS = 20;

  explicit HeadTracker(const std::shared_ptr<const ModelSpace>& space,
                       const Overrides& overrides = {})
      : expected_{.acquisitions = space->acquisitions, .adaptation = space->adaptation},
        check_(std::in_place, space, overrides.any_head),
        any_phase_encoding_(overrides.any_phase_encoding) {}

  /// Without a model. A run's placements then start from the reference that it began with.
  HeadTracker() = default;

  void start_run(const Acquisition& acquisition);
  /// Numbers must rise within a run, and its grid stay the same.
  Tracking track(std::uint32_t number, Image volume);
  /// Accepts the head that is refused as someone else's. Returns false if there is none.
  bool allow_other_head();
  void allow_phase_encoding();

 private:
  struct Reference {
    std::shared_ptr<const Image> image;
    Realigner realigner;
    Alignment alignment;
    /// Of the last volume that could be followed.
    Realignment fit;
  };

  struct Run {
    Acquisition acquisition;
    SettlingWindow window{1};
    /// Of the whole run, whose volumes must not become the reference either.
    std::optional<Refusal> refusal;
    VolumeRepair repair;
    /// Set while the head is not being followed.
    std::optional<double> unsettled_since_s;
    bool following = false;
    /// From the model to the run's first steady volume, and to the last one followed.
    std::optional<Rigid> first_pose;
    std::optional<Rigid> last_pose;
    double usual_residual = 0;
    double withheld_until_s = 0;
  };

  [[nodiscard]] double time_of(std::uint32_t number) const {
    return number * run_.acquisition.repetition_time_s;
  }
  std::optional<Tracking> follow(Reference& reference, const SettlingWindow::Entry& volume);
  Tracking settle(const SettlingWindow::Entry& volume);
  /// Of the settling window, if it looks like the session's reference.
  std::optional<std::vector<Realignment>> fits_to_reference();
  std::optional<std::vector<Realignment>> replace_reference();
  Alignment align(const Image& reference);
  Tracking place(Reference& reference, const SettlingWindow::Entry& volume, const Realignment& fit);

  /// Without images: only what phase encoding is compared with.
  ModelSpace expected_;
  std::optional<HeadCheck> check_;
  bool any_phase_encoding_ = false;
  std::optional<Reference> reference_;
  Run run_;
};

}  // namespace boldloop
