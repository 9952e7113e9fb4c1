#include "imaging/registration.hpp"

#include <algorithm>

#include "imaging/detail_match.hpp"
#include "imaging/linear_search.hpp"
#include "imaging/poses.hpp"

namespace boldloop {
namespace {

/// A close match of a sliver says little, so it must not beat a fair match of the whole.
double merit(const Registration& result) {
  constexpr double kEnoughOverlap = 0.2;
  return result.similarity * std::min(result.overlap / kEnoughOverlap, 1.0);
}

}  // namespace

Registration register_rigid(const Image& fixed, const Image& moving) {
  const DetailMatch match(fixed, moving);
  if (fixed.grid.thin_axis() || moving.grid.thin_axis()) return match.refine(Rigid::Identity());

  const Image fixed_outline = outline(fixed);
  const Image moving_outline = outline(moving);
  Registration best;
  for (const Rigid& start : starting_poses(fixed_outline, moving_outline)) {
    const Registration result = match.refine(search_rigid(fixed_outline, moving_outline, start));
    if (merit(result) > merit(best)) best = result;
    if (merit(best) >= kSameHeadSimilarity) break;
  }
  return best;
}

}  // namespace boldloop
