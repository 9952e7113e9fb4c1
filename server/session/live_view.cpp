#include "session/live_view.hpp"

#include "store/messages.hpp"

namespace boldloop {

void LiveView::show(const Grid& grid, const v1::Volume& volume, const Step& step,
                    const ModelFiles& models) {
  auto copy = std::make_shared<StoredVolume>(StoredVolume{encoding_of(volume), volume.voxels()});
  std::vector<Placed> placed;
  placed.reserve(step.rulings.size());
  for (const auto& [source, alignment] : step.rulings)
    placed.push_back({source, models[placed.size()]->model, alignment});
  const std::lock_guard lock(mutex_);
  scene_.grid = grid;
  scene_.volume = std::move(copy);
  scene_.reference_to_volume = step.reference_to_volume.value_or(scene_.reference_to_volume);
  if (step.new_reference) {
    scene_.reference = step.new_reference;
    scene_.placed = nullptr;
  }
  if (!placed.empty()) scene_.placed = std::make_shared<std::vector<Placed>>(std::move(placed));
}

LiveView::Scene LiveView::scene() const {
  const std::lock_guard lock(mutex_);
  return scene_;
}

}  // namespace boldloop
