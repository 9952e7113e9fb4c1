#include "signal/aligner.hpp"

#include <ranges>

#include <fmt/core.h>

#include "signal/acquisition_check.hpp"
#include "signal/adaptation.hpp"

namespace boldloop {
namespace {

Alignment alignment_of(const HeadMatch& match, std::shared_ptr<const Adaptation> adaptation) {
  const double gain = match.gain * (adaptation ? adaptation->gain : 1);
  return {.registered = match.is_new,
          .adaptation = std::move(adaptation),
          .model_to_reference = match.fixed_to_moving,
          .similarity = match.similarity,
          .gain = gain};
}

std::shared_ptr<const Image> scan_of(const std::shared_ptr<const Adaptation>& adaptation) {
  return {adaptation, &adaptation->scan};
}

}  // namespace

bool Aligner::LearnedWarp::serves(const ModelSpace& other) const {
  return other.is_for_anyone() && space->group == other.group &&
         is_same_image(space->reference, other.reference);
}

void Aligner::settle_on(const std::shared_ptr<const Image>& reference, int run,
                        const Acquisition& acquisition) {
  matcher_.settle_on(reference);
  identity_.clear_refusal();
  run_ = run;
  acquisition_ = acquisition;
}

std::optional<Alignment> Aligner::check_head() {
  const auto head = identity_.head();
  if (!head) return std::nullopt;
  const HeadMatch match = matcher_.match(head);
  Alignment alignment = alignment_of(match, nullptr);
  alignment.retained_weight = 1;
  alignment.refusal = identity_.judge(match, matcher_, "the head that this participant had before");
  return alignment;
}

Alignment Aligner::align(const std::shared_ptr<const ModelSpace>& space) {
  if (space->is_for_anyone()) return align_template(space);
  const auto known = space->adaptation ? scan_of(space->adaptation)
                                       : std::shared_ptr<const Image>(space, &space->reference);
  const HeadMatch match = matcher_.match(known);
  Alignment alignment = alignment_of(match, space->adaptation);
  if (match.is_a_head()) {
    alignment.refusal = identity_.judge(match, matcher_, "the model's head");
  } else {
    alignment.refusal = {
        .reason = fmt::format(
            "alignment failed: the scan ({}) does not match the model's reference image ({}); at "
            "best it shows {:.0f}% of that brain with a similarity of {:.2f}, where {} is needed. "
            "Check that this is the right series and the right model.",
            matcher_.reference()->grid.shape(), known->grid.shape(), 100 * match.overlap,
            match.similarity, kSameHeadSimilarity)};
  }
  return alignment;
}

Alignment Aligner::align_template(const std::shared_ptr<const ModelSpace>& space) {
  for (const LearnedWarp& warp : std::views::reverse(warps_)) {
    if (!warp.serves(*space)) continue;
    const HeadMatch match = matcher_.match(scan_of(warp.adaptation));
    if (!match.is_same_head() || match.is_mirrored) continue;
    Alignment alignment = alignment_of(match, warp.adaptation);
    // An image matches itself fully, which would hide how well the template fits it.
    if (is_same_image(warp.adaptation->scan, *matcher_.reference()))
      alignment.similarity = warp.adaptation->similarity;
    return alignment;
  }
  const auto [adaptation, failure] = adapt(*space, {.scan = *matcher_.reference()});
  if (failure.empty()) {
    warps_.push_back({run_, space, adaptation, acquisition_});
    Alignment alignment = alignment_of(matcher_.match(scan_of(adaptation)), adaptation);
    alignment.registered = true;
    alignment.similarity = adaptation->similarity;
    return alignment;
  }
  return {.registered = true,
          .similarity = adaptation->similarity,
          .gain = adaptation->gain,
          .refusal = Refusal{.reason = fmt::format(
                                 "alignment failed: the scan ({}) does not fit the group's "
                                 "template; {}. Check that this is a BOLD series of a whole brain.",
                                 matcher_.reference()->grid.shape(), failure)}};
}

std::optional<Refusal> Aligner::check_acquisition(const ModelSpace& space,
                                                  const Acquisition& run) const {
  for (const LearnedWarp& warp : std::views::reverse(warps_)) {
    if (!warp.serves(space)) continue;
    ModelSpace warped{.acquisitions = space.acquisitions, .adaptation = warp.adaptation};
    if (warped.acquisitions.empty()) warped.add_acquisition(warp.acquisition);
    expect_phase_encoding(warped, warp.acquisition);
    return check_phase_encoding(warped, run);
  }
  return check_phase_encoding(space, run);
}

void Aligner::forget(int run) {
  identity_.forget(run);
  std::erase_if(warps_, [&](const LearnedWarp& warp) { return warp.run == run; });
}

}  // namespace boldloop
