#include "offline/maps/spatial_filters.hpp"

#include <algorithm>
#include <map>
#include <numbers>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "imaging/kernels.hpp"
#include "imaging/smoothing.hpp"

namespace boldloop {
namespace {

constexpr int kLargestRadius = 6;
constexpr Eigen::Index kBlock = 1024;

double unit_gaussian(double distance_mm, double fwhm_mm) {
  return std::exp(-std::pow(distance_mm * kFwhmPerSigma / fwhm_mm, 2) / 2);
}

Vec3 millimetres(const Filter::Tap& tap, const Grid& grid) {
  return tap.offset.cast<double>().cwiseProduct(grid.spacing_mm());
}

}  // namespace

Filter gaussian_filter(const Grid& grid, double fwhm_mm) {
  const double reach_mm = 3 * fwhm_mm / kFwhmPerSigma;
  const Eigen::Array3i radii =
      (reach_mm / grid.spacing_mm().array()).cast<int>().min(Eigen::Array3i(grid.size.data()) - 1);
  if (radii.maxCoeff() > kLargestRadius) {
    throw Error("filters of {:g} mm would reach over more than {} voxels. Lower --fwhm-mm.",
                fwhm_mm, kLargestRadius);
  }
  if (radii.maxCoeff() == 0) return {{{Eigen::Vector3i::Zero(), 1}}};
  const Grid box{.size = {2 * radii[0] + 1, 2 * radii[1] + 1, 2 * radii[2] + 1}};
  Filter filter;
  float total = 0;
  for (std::size_t voxel = 0; voxel < box.voxel_count(); ++voxel) {
    Filter::Tap tap{Eigen::Array3i(box.index_of(voxel).data()) - radii};
    if (millimetres(tap, grid).norm() > reach_mm) continue;
    total += tap.weight = static_cast<float>(unit_gaussian(millimetres(tap, grid).norm(), fwhm_mm));
    filter.taps.push_back(tap);
  }
  for (Filter::Tap& tap : filter.taps) tap.weight /= total;
  return filter;
}

std::array<Filter, 7> steerable_filters(const Grid& grid, double fwhm_mm) {
  constexpr double kGolden = std::numbers::phi;
  const std::array directions{Vec3(1, 0, kGolden),  Vec3(-1, 0, kGolden), Vec3(kGolden, 1, 0),
                              Vec3(kGolden, -1, 0), Vec3(0, kGolden, 1),  Vec3(0, kGolden, -1)};
  std::array<Filter, 7> filters;
  for (const Filter::Tap& tap : gaussian_filter(grid, fwhm_mm).taps) {
    const Vec3 offset = millimetres(tap, grid);
    const double central = tap.offset.isZero() ? 1 : unit_gaussian(offset.norm(), fwhm_mm / 2);
    filters[0].taps.push_back({tap.offset, static_cast<float>(central * tap.weight)});
    for (std::size_t i = 0; i < directions.size() && !tap.offset.isZero(); ++i) {
      const double along = std::pow(directions[i].normalized().dot(offset.normalized()), 2);
      filters[i + 1].taps.push_back(
          {tap.offset, static_cast<float>((1 - central) * (along - 1.0 / 6) * tap.weight)});
    }
  }
  return filters;
}

Filter summed_autocorrelation(const std::array<Filter, 7>& filters) {
  std::map<std::array<int, 3>, double> sums;  // Slowest axis first, which is the order of memory.
  for (const Filter& filter : filters) {
    for (const Filter::Tap& a : filter.taps) {
      for (const Filter::Tap& b : filter.taps) {
        const Eigen::Vector3i offset = a.offset - b.offset;
        sums[{offset[2], offset[1], offset[0]}] += static_cast<double>(a.weight) * b.weight;
      }
    }
  }
  const double least = 1e-3 * sums[{0, 0, 0}];
  Filter result;
  for (const auto& [offset, weight] : sums) {
    if (std::abs(weight) >= least)
      result.taps.push_back({{offset[2], offset[1], offset[0]}, static_cast<float>(weight)});
  }
  return result;
}

Filter half_of(const Filter& symmetric) {
  Filter half;
  for (const auto& [offset, weight] : symmetric.taps) {
    if (offset.isZero()) half.taps.push_back({offset, weight / 2});
    if (std::array{offset[2], offset[1], offset[0]} > std::array{0, 0, 0})
      half.taps.push_back({offset, weight});
  }
  return half;
}

MaskedGrid::MaskedGrid(const Grid& grid, const VoxelList& mask)
    : padded_(Eigen::Array3i(grid.size.data()) + 4 * kLargestRadius), rows_(padded_.prod(), -1) {
  for (const auto voxel : mask) {
    places_.push_back(place_of(Eigen::Array3i(grid.index_of(voxel).data()) + 2 * kLargestRadius));
    rows_[places_.back()] = static_cast<int>(places_.size()) - 1;
  }
}

void MaskedGrid::apply(const Filter& filter, const Matrix& rows, Eigen::Index first,
                       Matrix& out) const {
  std::vector<const float*> sources(filter.taps.size());
  std::vector<float> weights(filter.taps.size());
  Indices steps(filter.taps.size());
  std::ranges::transform(filter.taps, steps.begin(),
                         [&](const Filter::Tap& tap) { return place_of(tap.offset); });
  for (Eigen::Index i = 0; i < out.rows(); ++i) {
    std::size_t count = 0;
    for (std::size_t tap = 0; tap < steps.size(); ++tap) {
      const int row = rows_[places_[first + i] + steps[tap]];
      if (row < 0) continue;
      sources[count] = &rows(row, 0);
      weights[count++] = filter.taps[tap].weight;
    }
    if (count == 0) {
      out.row(i).setZero();
    } else {
      kernels::weighted_sum({sources.data(), count}, {weights.data(), count}, span_of(out.row(i)));
    }
  }
}

Matrix MaskedGrid::apply(const Filter& filter, const Matrix& rows) const {
  Matrix result(rows.rows(), rows.cols());
  parallel_blocks(rows.rows(), kBlock, [&](Eigen::Index first, Eigen::Index count) {
    Matrix block(count, rows.cols());
    apply(filter, rows, first, block);
    result.middleRows(first, count) = block;
  });
  return result;
}

Matrix MaskedGrid::quadratic_form(const Filter& filter, const Matrix& rows) const {
  // A fixed number of parts, summed in order, gives the same result on any number of cores.
  constexpr Eigen::Index kParts = 8;
  const Eigen::Index part_size = (rows.rows() + kParts - 1) / kParts;
  std::vector<Matrix> parts(kParts, Matrix::Zero(rows.cols(), rows.cols()));
  parallel_blocks(rows.rows(), part_size, [&](Eigen::Index start, Eigen::Index size) {
    Matrix block;
    for (Eigen::Index first = start; first < start + size; first += kBlock) {
      block.resize(std::min(kBlock, start + size - first), rows.cols());
      apply(filter, rows, first, block);
      add_transposed_product(rows.middleRows(first, block.rows()), block, parts[start / part_size]);
    }
  });
  for (Eigen::Index i = 1; i < kParts; ++i) parts[0] += parts[i];
  return parts[0];
}

}  // namespace boldloop
