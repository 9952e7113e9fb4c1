#pragma once

#include <cstdint>
#include <vector>

#include "imaging/warp.hpp"

namespace boldloop {

/// A procedural head as EPI shows it, centred on the origin. People differ in the size and shape
/// of brain and ventricles, in their folds, and by a few millimetres in where they respond.
class SimulatedHead {
 public:
  static constexpr int kConditions = 3;

  /// In a cohort all share one shape and most folds, and the conditions act in small patches side
  /// by side, which only a good normalisation keeps apart. The common head has the shared part
  /// alone.
  enum class Kind : std::uint8_t { individual, cohort, common };

  explicit SimulatedHead(std::uint64_t person, Kind kind = Kind::individual);

  /// Turns the brain within a region into fluid that does not respond, and returns that part.
  Image injure(Image region);
  /// `to_old` leads from the new head to the present one.
  void deform(const Warp& to_old);

  /// On a grid of 2 mm.
  [[nodiscard]] const Image& anatomy() const { return anatomy_; }
  /// How strongly each place responds to a condition, from 0 to 1, or to 2 in a cohort.
  [[nodiscard]] const Image& response(int condition) const { return responses_[condition]; }

 private:
  Image anatomy_;
  std::vector<Image> responses_;
};

/// An axial grid centred on the origin.
Grid centred_grid(const std::array<int, 3>& size, const Vec3& spacing_mm);

}  // namespace boldloop
