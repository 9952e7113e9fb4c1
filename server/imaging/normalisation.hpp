#pragma once

#include <string>

#include "imaging/brain.hpp"
#include "imaging/linear_search.hpp"
#include "imaging/warp.hpp"

/// Registration between people, and between contrasts. All of it runs on the calling thread.
namespace boldloop {

struct Normalisation {
  Warp fixed_to_moving;
  /// The correlation of anatomical detail inside the brain.
  double similarity = 0;
  /// The share of the fixed brain that the moving image shows.
  double overlap = 0;
  double least_jacobian = 1;
  /// The moving brain's intensity divided by the fixed one's.
  double gain = 1;
  /// Why it must not be used; empty if it may.
  std::string failure;
};

struct NormalisationOptions {
  Freedom freedom = Freedom::nonlinear;
  /// Otherwise one may be an EPI and the other a T1.
  bool same_contrast = false;
};

/// Finds the pose, then the affine transform, then the nonlinear warp. It returns the stage that
/// `freedom` names, but only the last can tell a brain from something else, so that is measured.
Normalisation normalise(const Brain& fixed, const Brain& moving,
                        const NormalisationOptions& options = {});

/// The same, from a transform that is within about a centimetre. Without `search`, that is taken as
/// the linear stage.
Normalisation refine(const Brain& fixed, const Brain& moving, const Affine& start,
                     const NormalisationOptions& options, bool search = true);

/// Measures a warp, wherever it came from.
Normalisation judge(const Brain& fixed, const Brain& moving, Warp fixed_to_moving,
                    const NormalisationOptions& options);

}  // namespace boldloop
