#include "signal/source_reader.hpp"

#include "signal/aligner.hpp"

namespace boldloop {

std::unique_ptr<SourceReader> make_reader(const Source& source) {
  return std::visit([](const auto& kind) { return make_reader(kind); }, source.kind);
}

Placement placement_in(const Frame& frame, const Alignment& alignment) {
  return {frame.image, alignment.adaptation,
          frame.reference_to_volume * alignment.model_to_reference, alignment.gain * frame.gain};
}

Alignment try_on(const Source& source, const std::shared_ptr<const Image>& scan) {
  Aligner aligner;
  aligner.settle_on(scan, 0, {});
  Alignment alignment = aligner.align(source.space());
  if (!alignment.refusal)
    make_reader(source)->place(placement_in({.image = scan}, alignment), alignment);
  return alignment;
}

}  // namespace boldloop
