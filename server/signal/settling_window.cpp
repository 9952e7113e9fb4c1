#include "signal/settling_window.hpp"

#include <algorithm>
#include <cmath>

#include "imaging/kernels.hpp"

namespace boldloop {
namespace {

/// Several times the T1 of brain tissue, so that an approach to the steady state shows within it.
constexpr double kWindowS = 4;
constexpr double kLevelTolerance = 0.005;

}  // namespace

SettlingWindow::SettlingWindow(double repetition_time_s)
    : capacity_(static_cast<std::size_t>(
          std::clamp(std::ceil(kWindowS / repetition_time_s) + 1, 3.0, 21.0))) {}

bool SettlingWindow::add(std::uint32_t number, std::shared_ptr<const Image> image) {
  const double total = kernels::sum(image->values);
  if (entries_.size() == capacity_) entries_.pop_front();
  entries_.push_back({.number = number, .image = std::move(image), .total_intensity = total});
  const auto differs = [&](const Entry& entry, double tolerance) {
    return std::abs(entry.total_intensity / total - 1) > tolerance;
  };
  // The ends show a trend; between them, only an outlier matters.
  return entries_.size() == capacity_ && !differs(entries_.front(), kLevelTolerance) &&
         std::ranges::none_of(
             entries_, [&](const Entry& entry) { return differs(entry, 4 * kLevelTolerance); });
}

std::optional<std::vector<Realignment>> SettlingWindow::fits(Realigner& realigner) const {
  std::vector<Realignment> found;
  for (const Entry& entry : entries_) {
    found.push_back(realigner.align(*entry.image, found.empty() ? Realignment() : found.back()));
    if (!found.back().converged) return std::nullopt;
  }
  return found;
}

bool SettlingWindow::is_still(const std::vector<Realignment>& fits) const {
  const auto moves = [&](const Realignment& before, const Realignment& after) {
    return framewise_displacement_mm(before.motion, after.motion, entries_.back().image->grid) >
           kStillMm;
  };
  return std::ranges::adjacent_find(fits, moves) == fits.end();
}

std::optional<std::vector<Realignment>> SettlingWindow::fits_if_still(Realigner& realigner) const {
  auto found = fits(realigner);
  return found && is_still(*found) ? found : std::nullopt;
}

}  // namespace boldloop
