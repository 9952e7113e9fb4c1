#include "offline/steady_volumes.hpp"

#include "pipeline/volume_repair.hpp"

namespace boldloop {

std::deque<SettlingWindow::Entry> first_steady_volumes(const RecordedRun& run) {
  SettlingWindow window(run.info.repetition_time_s);
  VolumeRepair repair;
  const auto source = run.open();
  while (const auto volume = source->next()) {
    const auto image = repair(volume->stored.decode(run.info.grid));
    if (!image || !window.add(volume->number, image)) continue;
    Realigner realigner(*image);
    if (window.fits_if_still(realigner)) return window.entries();
  }
  return {};
}

}  // namespace boldloop
