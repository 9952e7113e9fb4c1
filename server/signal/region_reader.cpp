#include <fmt/core.h>

#include "imaging/masks.hpp"
#include "signal/projector.hpp"
#include "signal/source_reader.hpp"

namespace boldloop {
namespace {

Maps mean_over(const VoxelList& mask) {
  return Matrix::Constant(1, std::ssize(mask), 1 / static_cast<float>(mask.size())).sparseView();
}

class RegionReader final : public SourceReader {
 public:
  explicit RegionReader(const RegionSource& source)
      : recipe_(source.recipe), projector_(*source.space, mean_over(source.space->mask)) {}

  [[nodiscard]] const char* noun() const override { return "region"; }

  void place(const Placement& placement, Alignment& alignment) override {
    projector_.weigh(placement, /*by_map=*/true, alignment);
    share_read_ = alignment.retained_weight * (1 - alignment.lesion_weight);
    if (!alignment.refusal) alignment.refusal = check_brightness(placement);
  }

  /// The mean intensity as scanned, since percent signal change is of that.
  Eigen::ArrayXd project(const Placement& placement) override {
    return projector_.project(placement) * (placement.gain / share_read_);
  }

  [[nodiscard]] std::optional<Recipe> recipe() const override { return recipe_; }

  SourceValue interpret(const Eigen::ArrayXd& projections, const Eigen::ArrayXd* cleaned,
                        double /*step_s*/) override {
    SourceValue value{.mean_intensity = projections[0]};
    if (cleaned != nullptr) {
      const double change = (*cleaned)[0];
      value.percent_change = 100 * change / (projections[0] - change);
    }
    return value;
  }

 private:
  std::optional<Refusal> check_brightness(const Placement& placement) {
    constexpr double kDimmest = 0.25;
    const Image& image = *placement.image;
    const double share =
        project(placement)[0] / image.array()(voxels_above(image, image.array().mean())).mean();
    if (share >= kDimmest) return std::nullopt;
    return Refusal{
        .cause = Refusal::Cause::field_of_view,
        .reason = fmt::format("it has only {:.0f}% of the head's intensity, where {:.0f}% is "
                              "needed, so it lies in dropout or outside the brain. Check the mask, "
                              "or scan with a shorter TE or thinner slices.",
                              100 * share, 100 * kDimmest)};
  }

  Recipe recipe_;
  Projector projector_;
  double share_read_ = 1;
};

}  // namespace

std::unique_ptr<SourceReader> make_reader(const RegionSource& source) {
  return std::make_unique<RegionReader>(source);
}

}  // namespace boldloop
