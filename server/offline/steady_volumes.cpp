#include "offline/steady_volumes.hpp"

#include "base/error.hpp"
#include "signal/volume_repair.hpp"

namespace boldloop {

std::deque<SettlingWindow::Entry> first_steady_volumes(const RecordedRun& run) {
  SettlingWindow window(run.info.acquisition.repetition_time_s);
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

Image reference_volume(const RecordedRun& run) {
  const auto steady = first_steady_volumes(run);
  if (steady.empty()) {
    throw Error(
        "{}: head and signal never hold steady for three volumes and 4 s. Check that this is a "
        "whole, unprocessed BOLD run.",
        run.path.string());
  }
  return *steady.back().image;
}

}  // namespace boldloop
