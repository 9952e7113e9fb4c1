#include "scanner/nifti_source.hpp"

namespace boldloop {

std::optional<NumberedVolume> NiftiSource::next() {
  auto stored = reader_.next();
  if (!stored) return std::nullopt;
  return NumberedVolume{.number = next_number_++, .stored = std::move(*stored)};
}

}  // namespace boldloop
