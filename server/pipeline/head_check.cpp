#include "pipeline/head_check.hpp"

#include <fmt/core.h>

#include "imaging/registration.hpp"
#include "pipeline/adaptation.hpp"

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

Refusal other_head(double similarity) {
  return {
      .cause = Refusal::Cause::other_head,
      .reason = fmt::format(
          "this looks like another person's head: its similarity to the model's is {:.2f}, where "
          "{} is needed. Check participant and model. To go on regardless, use allow-other-head.",
          similarity, kSameHeadSimilarity)};
}

}  // namespace

bool HeadCheck::is_allowed(const Image& reference) const {
  return allow_any_head_ ||
         (allowed_head_ &&
          register_rigid(*allowed_head_, reference).similarity >= kSameHeadSimilarity);
}

Alignment HeadCheck::align(const Image& reference) {
  if (!space_->group) return register_to(space_->reference, reference);
  if (!adaptation_) return adapt_to(reference);
  Alignment alignment = register_to(adaptation_->scan, reference);
  if (space_->is_for_anyone() && alignment.similarity < kSameHeadSimilarity) {
    if (is_allowed(reference)) return adapt_to(reference);
    alignment.refusal = other_head(alignment.similarity);
  }
  alignment.adaptation = adaptation_;
  alignment.gain *= adaptation_->gain;
  return alignment;
}

Alignment HeadCheck::adapt_to(const Image& reference) {
  const auto [adaptation, failure] = adapt(*space_, {.scan = reference});
  Alignment alignment{
      .registered = true, .similarity = adaptation->similarity, .gain = adaptation->gain};
  if (failure.empty()) {
    alignment.adaptation = adaptation_ = adaptation;
  } else {
    alignment.refusal = {
        .reason = fmt::format("alignment failed: the scan ({}) does not fit the group's template; "
                              "{}. Check that this is a BOLD series of a whole brain.",
                              reference.grid.shape(), failure)};
  }
  return alignment;
}

Alignment HeadCheck::register_to(const Image& own, const Image& reference) const {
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
    alignment.refusal = other_head(match.similarity);
  }
  return alignment;
}

}  // namespace boldloop
