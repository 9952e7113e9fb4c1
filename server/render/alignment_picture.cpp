#include "render/alignment_picture.hpp"

#include <algorithm>

#include "imaging/masks.hpp"
#include "imaging/smoothing.hpp"
#include "render/pixels.hpp"
#include "render/png.hpp"

namespace boldloop {
namespace {

constexpr int kSide = 136;
constexpr int kCuts = 6;
constexpr int kWidth = kCuts * kSide;

/// The world position of each pixel: a sagittal cut, a coronal one, and four axial ones.
Points pixels_in(const Eigen::AlignedBox3d& box) {
  const double pixel_mm = 1.12 * box.sizes().maxCoeff() / kSide;
  Eigen::MatrixX3f points(kWidth * kSide, 3);
  for (int pixel = 0; pixel < points.rows(); ++pixel) {
    const int cut = pixel % kWidth / kSide;
    const int row = pixel / kWidth;
    const double across = (pixel % kSide - kSide / 2.0) * pixel_mm;
    const double up = (kSide / 2.0 - row) * pixel_mm;
    Vec3 offset(across, up, box.sizes().z() * 0.16 * (cut - 3.4));
    if (cut == 0) offset = {-8, across, up};
    if (cut == 1) offset = {across, 0, up};
    points.row(pixel) = (box.center() + offset).cast<float>();
  }
  return Points(points);
}

Eigen::ArrayXf values_at(const Points& points, const Image& image) {
  Eigen::ArrayXf values(points.size());
  Eigen::ArrayXf inside(points.size());
  points.sample(image, Affine::Identity(), span_of(values), span_of(inside));
  return values * (inside > 0).cast<float>();
}

/// From 0 to 1, with coil shading halved so that the middle of the brain shows.
Eigen::ArrayXf greys_at(const Points& points, Image image) {
  image = non_negative(std::move(image));
  const VoxelList head = voxels_above(image, image.array().mean());
  if (head.empty()) return Eigen::ArrayXf::Zero(points.matrix().rows());
  const float usual = image.array()(head).mean();
  const Image level = weighted_blur(image, indicator(image.grid, head), 15);
  image.array() /= 1.7F * (0.7F * level.array().max(usual / 2) + 0.3F * usual);
  return values_at(points, image).min(1);
}

}  // namespace

std::string alignment_picture(const Brain& standard, const Image& scan, const Image& known,
                              const Warp& to_scan) {
  const Points points =
      pixels_in(Points(standard.mask.grid, voxels_above(standard.mask, 0.5F)).bounds());
  const Points carried = to_scan(points);
  const Eigen::ArrayX<bool> brain = values_at(points, standard.mask) > 0.5F;
  const Eigen::ArrayXf trusted = values_at(carried, known);
  std::vector<std::uint8_t> rgb;
  for (const float grey : greys_at(points, standard.image))
    add_pixel(Eigen::Array3f::Constant(grey), rgb);
  const Eigen::ArrayXf greys = greys_at(carried, scan);
  for (Eigen::Index i = 0; i < greys.size(); ++i) {
    const bool edge = i > kWidth && (brain[i] != brain[i - 1] || brain[i] != brain[i - kWidth]);
    Eigen::Array3f colour = Eigen::Array3f::Constant(greys[i]);
    if (brain[i] && trusted[i] < 0.5F) colour = 0.6F * colour + Eigen::Array3f(0, 0.1F, 0.4F);
    if (const auto pixel = static_cast<int>(i);
        pixel % kWidth >= kSide && is_side_mark(pixel % kSide, pixel / kWidth))
      colour.setOnes();
    add_pixel(edge ? Eigen::Array3f(1, 0.55F, 0) : colour, rgb);
  }
  return encode_png(rgb, kWidth);
}

std::string slices_picture(const Image& volume, const Image& overlay, const Affine& to_overlay) {
  constexpr int kPixels = 200;
  Eigen::AlignedBox3d box =
      Points(volume.grid, voxels_above(volume, volume.array().mean())).bounds();
  if (box.isEmpty()) box.extend(volume.grid.centre());
  std::size_t peak = 0;
  const float full = overlay.values.empty() ? 0 : overlay.array().abs().maxCoeff(&peak);
  const Vec3 through =
      full > 0 ? Vec3(to_overlay.inverse() * overlay.grid.position_of(peak)) : box.center();
  const double pixel_mm = std::max(1.04 * box.sizes().maxCoeff(), 100.0) / kPixels;
  Eigen::MatrixX3f places(3 * kPixels * kPixels, 3);
  for (int pixel = 0; pixel < places.rows(); ++pixel) {
    const int axis = pixel / kPixels % 3;
    const int row = pixel / (3 * kPixels);
    Vec3 place = box.center();
    place[axis] = through[axis];
    place[axis == 0 ? 1 : 0] += (pixel % kPixels - kPixels / 2.0) * pixel_mm;
    place[axis == 2 ? 1 : 2] += (kPixels / 2.0 - row) * pixel_mm;
    places.row(pixel) = place.cast<float>();
  }
  const Points points(places);
  const Eigen::ArrayXf greys = greys_at(points, volume);
  const Eigen::ArrayXf weights =
      full > 0 ? Eigen::ArrayXf(values_at(points.moved(to_overlay), overlay) / full) : greys * 0;
  std::vector<std::uint8_t> rgb;
  for (int pixel = 0; pixel < greys.size(); ++pixel) {
    const bool is_mark =
        pixel % (3 * kPixels) >= kPixels && is_side_mark(pixel % kPixels, pixel / (3 * kPixels));
    const Eigen::Array3f colour =
        is_mark ? Eigen::Array3f::Ones() : tinted(0.85F * greys[pixel], weights[pixel]);
    add_pixel(colour, rgb);
  }
  return encode_png(rgb, 3 * kPixels);
}

}  // namespace boldloop
