#pragma once

#include <deque>
#include <memory>

#include "imaging/registration.hpp"

namespace boldloop {

/// How a known head lies in the session's reference.
struct HeadMatch : Registration {
  /// The reference's mirror image fits the known head clearly better than the reference does.
  bool is_mirrored = false;
  /// It was computed since the head last settled.
  bool is_new = true;

  /// Whether the two images show a brain in common, be it of one person or of two.
  [[nodiscard]] bool is_a_head() const;
  /// The one rule for whose head it is.
  [[nodiscard]] bool is_same_head() const {
    return is_a_head() && similarity >= kSameHeadSimilarity;
  }
};

bool is_same_image(const Image& first, const Image& second);

/// Registers known heads to the session's reference. Each distinct image is registered once for
/// each reference, however many sources live in it.
class HeadMatcher {
 public:
  /// Call it whenever the head has settled.
  void settle_on(const std::shared_ptr<const Image>& reference);
  [[nodiscard]] const std::shared_ptr<const Image>& reference() const { return reference_; }
  HeadMatch match(const std::shared_ptr<const Image>& known);

 private:
  std::shared_ptr<const Image> reference_;
  std::deque<std::pair<std::shared_ptr<const Image>, HeadMatch>> matches_;
};

}  // namespace boldloop
