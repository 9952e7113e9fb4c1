#include "signal/head_matcher.hpp"

namespace boldloop {
namespace {

/// A brain is symmetric enough for its mirror image to pass as the same head, but not to pass well.
bool fits_better_mirrored(const Image& known, Image scan, double similarity) {
  constexpr double kBeyondAnyMirror = 0.95;
  constexpr double kClearlyBetter = 0.03;
  if (similarity >= kBeyondAnyMirror || similarity < kSameHeadSimilarity) return false;
  const Vec3 centre = scan.grid.centre();
  scan.grid.index_to_world.pretranslate(-centre).prescale(Vec3(-1, 1, 1)).pretranslate(centre);
  return register_rigid(known, scan).similarity > similarity + kClearlyBetter;
}

HeadMatch match_heads(const Image& known, const Image& scan) {
  if (is_same_image(known, scan)) return {{.similarity = 1, .overlap = 1}};
  const Registration found = register_rigid(known, scan);
  return {found, fits_better_mirrored(known, scan, found.similarity)};
}

}  // namespace

bool HeadMatch::is_a_head() const {
  // Two people's brains, well registered, share more detail than this.
  constexpr double kAnyHeadSimilarity = 0.25;
  constexpr double kLeastOverlap = 0.1;
  return similarity >= kAnyHeadSimilarity && overlap >= kLeastOverlap;
}

bool is_same_image(const Image& first, const Image& second) {
  return &first == &second || (first.grid.same_as(second.grid) && first.values == second.values);
}

void HeadMatcher::settle_on(const std::shared_ptr<const Image>& reference) {
  if (reference != reference_) matches_.clear();
  reference_ = reference;
  for (auto& [known, match] : matches_) match.is_new = false;
}

HeadMatch HeadMatcher::match(const std::shared_ptr<const Image>& known) {
  for (const auto& [earlier, match] : matches_) {
    if (is_same_image(*earlier, *known)) return match;
  }
  return matches_.emplace_back(known, match_heads(*known, *reference_)).second;
}

}  // namespace boldloop
