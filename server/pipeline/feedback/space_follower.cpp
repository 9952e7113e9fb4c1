#include "pipeline/feedback/space_follower.hpp"

namespace boldloop {
namespace {

bool is_same(const Image& first, const Image& second) {
  return first.grid.same_as(second.grid) && first.values == second.values;
}

}  // namespace

bool SpaceFollower::serves(const ModelSpace& other) const {
  if (!is_same(space_->reference, other.reference) || space_->group != other.group) return false;
  const auto& own = space_->adaptation;
  if (!own || !other.adaptation) return own == other.adaptation;
  return is_same(own->scan, other.adaptation->scan) && own->lesion == other.adaptation->lesion &&
         own->warp.affine().matrix() == other.adaptation->warp.affine().matrix() &&
         own->similarity == other.adaptation->similarity;
}

Alignment SpaceFollower::align(const std::shared_ptr<const Image>& reference,
                               const std::shared_ptr<const Image>& now) {
  if (reference != alignment_.reference) {
    alignment_ = check_.align(*reference);
    alignment_.reference = reference;
    registered_at_ = now;
  }
  alignment_.registered = now == registered_at_;
  return alignment_;
}

std::shared_ptr<const Image> SpaceFollower::refused_head() const {
  const bool refused =
      alignment_.refusal && alignment_.refusal->cause == Refusal::Cause::other_head;
  return refused ? alignment_.reference : nullptr;
}

void SpaceFollower::allow(const std::shared_ptr<const Image>& head) {
  check_.allow(head);
  if (refused_head()) alignment_ = {};
}

}  // namespace boldloop
