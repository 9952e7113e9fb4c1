#include "signal/identity.hpp"

#include <utility>

#include <fmt/core.h>

namespace boldloop {

std::shared_ptr<const Image> Identity::head() const {
  return given_ || learned_.empty() ? given_ : learned_.front().head;
}

void Identity::learn(int run, std::shared_ptr<const Image> head) {
  // The later ones only stand by, in case the earlier runs are set aside.
  constexpr std::size_t kMostHeads = 8;
  if (given_ || learned_.size() == kMostHeads || (!learned_.empty() && learned_.back().run == run))
    return;
  learned_.push_back({run, std::move(head)});
}

void Identity::forget(int run) {
  std::erase_if(learned_, [&](const Learned& one) { return one.run == run; });
}

std::optional<Refusal> Identity::judge(const HeadMatch& match, HeadMatcher& matcher,
                                       std::string_view whose) {
  if (match.is_mirrored) {
    return Refusal{.cause = Refusal::Cause::alignment_failed,
                   .reason = fmt::format(
                       "alignment failed: the scan is a mirror image of {}, so one of the two has "
                       "left and right swapped. Check how each was exported and converted.",
                       whose)};
  }
  if (match.is_same_head() || allow_any_head_ ||
      (allowed_ && matcher.match(allowed_).is_same_head()))
    return std::nullopt;
  refused_ = matcher.reference();
  return Refusal{.cause = Refusal::Cause::other_head,
                 .reason = fmt::format(
                     "this looks like another person's head, not {}: the similarity is {:.2f}, "
                     "where {} is needed. Check who is in the scanner, and whose session and model "
                     "these are. To go on regardless, use allow-other-head.",
                     whose, match.similarity, kSameHeadSimilarity)};
}

bool Identity::allow_refused_head() {
  if (!refused_) return false;
  allowed_ = std::exchange(refused_, nullptr);
  return true;
}

}  // namespace boldloop
