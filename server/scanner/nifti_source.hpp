#pragma once

#include "imaging/nifti_reader.hpp"
#include "scanner/volume_source.hpp"

namespace boldloop {

/// The volumes of a 4D NIfTI file.
class NiftiSource : public VolumeSource {
 public:
  explicit NiftiSource(const Path& path) : reader_(path) {}

  std::optional<NumberedVolume> next() override;

 private:
  NiftiReader reader_;
  std::uint32_t next_number_ = 0;
};

}  // namespace boldloop
