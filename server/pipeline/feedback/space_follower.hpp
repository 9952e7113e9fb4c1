#pragma once

#include "pipeline/head_check.hpp"

namespace boldloop {

/// Aligns one space to each of a session's references, once, for all the maps that live in it.
class SpaceFollower {
 public:
  explicit SpaceFollower(std::shared_ptr<const ModelSpace> space)
      : space_(std::move(space)), check_(space_, false) {}

  /// Whether one alignment holds for both.
  [[nodiscard]] bool serves(const ModelSpace& other) const;
  /// It counts as registered for all who ask at the volume `now` that needed it.
  Alignment align(const std::shared_ptr<const Image>& reference,
                  const std::shared_ptr<const Image>& now);
  /// Returns the head if it was refused as someone else's.
  [[nodiscard]] std::shared_ptr<const Image> refused_head() const;
  void allow(const std::shared_ptr<const Image>& head);

 private:
  std::shared_ptr<const ModelSpace> space_;
  HeadCheck check_;
  Alignment alignment_;
  std::shared_ptr<const Image> registered_at_;
};

}  // namespace boldloop
