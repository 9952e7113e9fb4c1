#include "scanner/intake.hpp"

#include "base/files.hpp"
#include "scanner/dicom/tags.hpp"

namespace boldloop {

Intake::Intake(const ExportOptions& options, RunSink& sink)
    : sequencer_(options, sink, skip_), queue_(32 * kMegabyte) {
  dicom::prepare();  // Not with the first volume waiting.
  thread_ = std::jthread([this] {
    while (!queue_.drained()) {
      auto file = queue_.pop(Clock::now() + std::chrono::milliseconds(20));
      if (file) sequencer_.add(std::move(*file), Clock::now());
      // With files waiting, the silence would be ours and not the scanner's.
      if (queue_.empty()) sequencer_.advance(Clock::now());
    }
    sequencer_.finish();
  });
}

void Intake::add(ScannerFile file) {
  std::size_t bytes = 0;
  for (const Slice& slice : file.slices) bytes += slice.pixels.bytes.size();
  queue_.push(file, bytes);
}

}  // namespace boldloop
