#pragma once

#include "imaging/normalisation.hpp"
#include "signal/model_space.hpp"

namespace boldloop {

/// What is known about a head before it is normalised.
struct Person {
  /// One steady EPI volume.
  Image scan;
  /// Voxels of that volume.
  VoxelList lesion;
  bool mirrored = false;
  /// From the template to the scan, if it was found elsewhere.
  std::optional<Warp> warp;

  [[nodiscard]] Brain brain() const;
  /// From `standard` to the scan. A given warp is only measured.
  [[nodiscard]] Normalisation normalise_to(const Brain& standard,
                                           const NormalisationOptions& options) const;
};

struct AdaptationResult {
  /// Its best try, even on failure.
  std::shared_ptr<const Adaptation> adaptation;
  /// Why it must not be used; empty if it may.
  std::string failure;
};

/// Normalises a person to a group's space.
AdaptationResult adapt(const ModelSpace& space, const Person& person);

}  // namespace boldloop
