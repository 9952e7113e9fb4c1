#include "offline/mask_report.hpp"

#include <algorithm>

#include "imaging/masks.hpp"

namespace boldloop {
namespace {

/// For each column; not a number where nothing was read.
Eigen::ArrayXf temporal_snr(const Matrix& values) {
  const Eigen::VectorXf trend = Eigen::VectorXf::LinSpaced(values.rows(), -1, 1).normalized();
  const Eigen::RowVectorXf mean = values.colwise().mean();
  Eigen::RowVectorXf slope = Eigen::RowVectorXf::Zero(values.cols());
  Eigen::RowVectorXf squares = slope;
  for (Eigen::Index row = 0; row < values.rows(); ++row) {
    slope += trend[row] * (values.row(row) - mean);
    squares += (values.row(row) - mean).cwiseAbs2();
  }
  return mean.array() /
         ((squares - slope.cwiseAbs2()).array() / static_cast<float>(values.rows() - 2)).sqrt();
}

}  // namespace

MaskReport::MaskReport(std::vector<PlacedMask> masks, const VoxelList& read)
    : masks_(std::move(masks)), columns_(masks_.size()), ratios_(masks_.size()) {
  for (std::size_t i = 0; i < masks_.size(); ++i) {
    for (int column = 0; column < std::ssize(read); ++column) {
      if (std::ranges::binary_search(masks_[i].voxels, read[column])) columns_[i].push_back(column);
    }
  }
}

void MaskReport::add(const Matrix& run) {
  if (run.rows() < 3) return;
  const Eigen::ArrayXf all = temporal_snr(run);
  for (std::size_t i = 0; i < masks_.size(); ++i) {
    std::vector<float> own;
    for (const int column : columns_[i]) {
      if (std::isfinite(all[column])) own.push_back(all[column]);
    }
    if (!own.empty()) ratios_[i].push_back(median(own));
  }
}

void MaskReport::write_to(v1::Provenance& provenance) const {
  for (std::size_t i = 0; i < masks_.size(); ++i) {
    v1::MaskReport& report = *provenance.add_masks();
    report.set_name(masks_[i].name);
    report.set_voxels(columns_[i].size());
    report.set_coverage(masks_[i].coverage);
    report.set_tsnr(ratios_[i].empty() ? 0 : median(ratios_[i]));
  }
}

}  // namespace boldloop
