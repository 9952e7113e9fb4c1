#pragma once

#include <memory>

#include "pipeline/model_space.hpp"
#include "pipeline/status.hpp"

namespace boldloop {

/// Registers a session's references to the model, and rules on whose head they show. A group's
/// model is adapted to the first head that it sees, and from then on is that person's.
class HeadCheck {
 public:
  HeadCheck(std::shared_ptr<const ModelSpace> space, bool allow_any_head)
      : space_(std::move(space)),
        adaptation_(space_->adaptation),
        allow_any_head_(allow_any_head) {}

  Alignment align(const Image& reference);
  /// From now on this head passes, wherever it lies. A third person's still does not.
  void allow(std::shared_ptr<const Image> head) { allowed_head_ = std::move(head); }

 private:
  Alignment adapt_to(const Image& reference);
  [[nodiscard]] Alignment register_to(const Image& own, const Image& reference) const;
  [[nodiscard]] bool is_allowed(const Image& reference) const;

  std::shared_ptr<const ModelSpace> space_;
  std::shared_ptr<const Adaptation> adaptation_;
  bool allow_any_head_;
  std::shared_ptr<const Image> allowed_head_;
};

}  // namespace boldloop
