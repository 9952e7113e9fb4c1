#include "pipeline/head_check.hpp"

#include <fmt/core.h>

#include "imaging/registration.hpp"

namespace boldloop {
namespace {

/// Two people's brains, well registered, share more detail than this.
constexpr double kAnyHeadSimilarity = 0.25;
constexpr double kLeastOverlap = 0.1;

/// A brain is symmetric enough for its mirror image to pass as the same head, but not to pass well.
bool fits_better_mirrored(const Image& own, Image scan, double similarity) {
  constexpr double kBeyondAnyMirror = 0.95;
  constexpr double kClearlyBetter = 0.03;
  if (similarity >= kBeyondAnyMirror || similarity < kSameHeadSimilarity) return false;
  const Vec3 centre = scan.grid.centre();
  scan.grid.index_to_world.pretranslate(-centre).prescale(Vec3(-1, 1, 1)).pretranslate(centre);
  return register_rigid(own, scan).similarity > similarity + kClearlyBetter;
}

}  // namespace

bool HeadCheck::is_allowed(const Image& reference) const {
  return allow_any_head_ ||
         (allowed_head_ &&
          register_rigid(*allowed_head_, reference).similarity >= kSameHeadSimilarity);
}

Alignment HeadCheck::align(const Image& reference) const {
  const Image& own = space_->reference;
  if (reference.grid.same_as(own.grid) && reference.values == own.values) {
    return {.registered = true, .similarity = 1};
  }
  const Registration match = register_rigid(own, reference);
  Alignment alignment{.registered = true,
                      .model_to_reference = match.fixed_to_moving,
                      .similarity = match.similarity,
                      .gain = match.gain};
  if (match.similarity < kAnyHeadSimilarity || match.overlap < kLeastOverlap) {
    alignment.refusal = {
        .cause = Refusal::Cause::alignment_failed,
        .reason = fmt::format(
            "alignment failed: the scan ({}) does not match the model's reference image ({}); at "
            "best it shows {:.0f}% of that brain with a similarity of {:.2f}, where {} is needed. "
            "Check that this is the right series and the right model.",
            reference.grid.shape(), own.grid.shape(), 100 * match.overlap, match.similarity,
            kSameHeadSimilarity)};
  } else if (fits_better_mirrored(own, reference, match.similarity)) {
    alignment.refusal = {
        .cause = Refusal::Cause::alignment_failed,
        .reason =
            "alignment failed: the scan is a mirror image of the model's head, so one of the two "
            "has left and right swapped. Check how each was exported and converted."};
  } else if (match.similarity < kSameHeadSimilarity && !is_allowed(reference)) {
    alignment.refusal = {
        .cause = Refusal::Cause::other_head,
        .reason = fmt::format(
            "this looks like another person's head: its similarity to the model's is {:.2f}, "
            "where {} is needed. Check participant and model. To go on regardless, use "
            "allow-other-head.",
            match.similarity, kSameHeadSimilarity)};
  }
  return alignment;
}

}  // namespace boldloop
