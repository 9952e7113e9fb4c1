#pragma once

#include "boldloop/v1/model.pb.h"
#include "models/matrix.hpp"
#include "offline/mask_placement.hpp"

namespace boldloop {

/// Gathers the temporal signal-to-noise ratio of a model's masks, one run at a time.
class MaskReport {
 public:
  /// `read` is the model's mask, which the runs' columns stand for.
  MaskReport(std::vector<PlacedMask> masks, const VoxelList& read);

  /// A row for each volume.
  void add(const Matrix& run);
  /// Each mask's tSNR is the median over its voxels, and then over the runs.
  void write_to(v1::Provenance& provenance) const;

 private:
  std::vector<PlacedMask> masks_;
  std::vector<Indices> columns_;
  std::vector<std::vector<float>> ratios_;
};

}  // namespace boldloop
