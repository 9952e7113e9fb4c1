#pragma once

#include <memory>

#include "pipeline/model.hpp"
#include "pipeline/status.hpp"

namespace boldloop {

/// Registers a session's references to the model, and rules on whose head they show.
class HeadCheck {
 public:
  HeadCheck(std::shared_ptr<const ModelSpace> space, bool allow_any_head)
      : space_(std::move(space)), allow_any_head_(allow_any_head) {}

  [[nodiscard]] Alignment align(const Image& reference) const;
  /// From now on this head passes, wherever it lies. A third person's still does not.
  void allow(std::shared_ptr<const Image> head) { allowed_head_ = std::move(head); }

 private:
  [[nodiscard]] bool is_allowed(const Image& reference) const;

  std::shared_ptr<const ModelSpace> space_;
  bool allow_any_head_;
  std::shared_ptr<const Image> allowed_head_;
};

}  // namespace boldloop
