#pragma once

#include <cstdint>
#include <vector>

#include "imaging/image.hpp"

namespace boldloop {

/// A procedural head as EPI shows it, centred on the origin. People differ in the size and shape
/// of brain and ventricles, in their folds, and by a few millimetres in where they respond.
class SimulatedHead {
 public:
  static constexpr int kConditions = 3;

  explicit SimulatedHead(std::uint64_t person);

  /// On a grid of 2 mm.
  [[nodiscard]] const Image& anatomy() const { return anatomy_; }
  /// How strongly each place responds to a condition, from 0 to 1.
  [[nodiscard]] const Image& response(int condition) const { return responses_[condition]; }

 private:
  Image anatomy_;
  std::vector<Image> responses_;
};

/// An axial grid centred on the origin.
Grid centred_grid(const std::array<int, 3>& size, const Vec3& spacing_mm);

}  // namespace boldloop
