#pragma once

#include "imaging/brain.hpp"
#include "imaging/warp.hpp"

namespace boldloop {

/// Two brains at one level of detail, on a grid around the fixed one. Each is reduced to its
/// outline and its band-passed interior at unit variance, in which neither coil shading nor the
/// strength of contrast shows. T1 and EPI then differ only in the interior's sign.
class BrainPair {
 public:
  BrainPair(const Brain& fixed, const Brain& moving, double spacing_mm);

  [[nodiscard]] const Grid& grid() const { return fixed_.known.grid; }
  /// The correlation of the interiors; negative between T1 and EPI.
  [[nodiscard]] double similarity(const Warp& fixed_to_moving) const;
  /// The same below the rim, which any round object shares with a brain, and with every place
  /// counting alike, so that a few strong features cannot carry it.
  [[nodiscard]] double deep_similarity(const Warp& fixed_to_moving) const;
  /// Dice's coefficient of the outlines.
  [[nodiscard]] double overlap(const Warp& fixed_to_moving) const;
  /// Improves a linear transform. `sign` is that of the similarity.
  [[nodiscard]] Affine search(const Affine& start, float sign, bool rigid) const;
  /// Improves a warp. Lesions and the edge of the field of view exert no force.
  [[nodiscard]] Warp deform(Warp warp, float sign, int rounds) const;

 private:
  struct Layers {
    Image outline;
    Image interior;
    Image known;

    static Layers of(const Brain& brain, double spacing_mm);
    [[nodiscard]] Layers on(const Grid& grid, const Warp& warp) const;
    [[nodiscard]] Image merged(float sign) const;
  };

  Layers fixed_;
  /// On their own grid.
  Layers moving_;
};

}  // namespace boldloop
