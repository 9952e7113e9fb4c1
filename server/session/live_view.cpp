#include "session/live_view.hpp"

#include "store/messages.hpp"

namespace boldloop {

void LiveView::show(const Grid& grid, const v1::Volume& volume, const Step& step) {
  auto copy = std::make_shared<StoredVolume>(StoredVolume{encoding_of(volume), volume.voxels()});

  const std::lock_guard lock(mutex_);
  scene_.grid = grid;
  scene_.volume = std::move(copy);
  scene_.reference_to_volume = step.reference_to_volume.value_or(scene_.reference_to_volume);
  if (step.new_reference) {
    scene_.reference = step.new_reference;
    scene_.placed = nullptr;
    scene_.is_reference_in_doubt = false;
  }
  if (step.rulings.empty()) return;
  scene_.placed = std::make_shared<std::vector<Ruling>>(step.rulings);
  scene_.is_reference_in_doubt = false;
}

void LiveView::doubt_reference() {
  const std::lock_guard lock(mutex_);
  scene_.is_reference_in_doubt = true;
}

LiveView::Scene LiveView::scene() const {
  const std::lock_guard lock(mutex_);
  return scene_;
}

}  // namespace boldloop
