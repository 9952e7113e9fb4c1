#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "signal/model_space.hpp"

namespace boldloop {

/// Why a volume has a value or none. The numbers and meanings are those of the API's Status.
enum class Status : std::uint8_t {
  ok = 1,
  warming_up,
  moving,
  recovering,
  bad_volume,
  missing,
  refused,
  no_baseline,
  idle
};

struct Refusal {
  /// The numbers are those of the API's Refusal.Cause.
  enum class Cause : std::uint8_t {
    alignment_failed = 1,
    field_of_view,
    other_head,
    phase_encoding,
    lesion
  };

  Cause cause = Cause::alignment_failed;
  std::string reason;
};

/// Where a source, or the participant's known head, lies in the session's reference.
struct Alignment {
  /// The volume at which it was made. If `registered`, that volume is the new reference.
  std::uint32_t volume = 0;
  bool registered = false;

  /// For a group's model. `model_to_reference` then starts from its scan.
  std::shared_ptr<const Adaptation> adaptation;
  Rigid model_to_reference = Rigid::Identity();
  double similarity = 0;
  /// The scan's intensity divided by the model's.
  double gain = 1;
  double retained_weight = 0;
  double lesion_weight = 0;
  std::optional<Refusal> refusal;
};

}  // namespace boldloop
