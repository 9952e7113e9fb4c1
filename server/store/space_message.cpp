#include "store/space_message.hpp"

#include "store/fields.hpp"
#include "store/messages.hpp"

namespace boldloop {
namespace {

using fields::AffineRows;
using fields::fill;
using fields::numbers;
using fields::require;
using google::protobuf::RepeatedField;

Image image_of(const v1::Grid& grid, const RepeatedField<float>& values, std::string_view part) {
  const Grid on = from_message(grid);
  const Eigen::ArrayXf checked = numbers(values, on.voxel_count(), part);
  Image image(on);
  image.array() = checked;
  return image;
}

VoxelList voxels_of(const RepeatedField<std::uint32_t>& field, const Grid& grid,
                    std::string_view part) {
  require(fields::rises_below(field, grid.voxel_count()), part);
  return {field.begin(), field.end()};
}

v1::Warp warp_message(const Warp& warp) {
  v1::Warp message;
  fill(message.mutable_affine(), AffineRows(warp.affine().affine()));
  if (warp.is_affine()) return message;
  *message.mutable_grid() = to_message(warp.shifts()[0].grid);
  for (const Image& shift : warp.shifts()) fill(message.mutable_shifts(), shift.values);
  return message;
}

Warp warp_of(const v1::Warp& message) {
  const Affine affine = fields::affine_of(message.affine(), "warp");
  require(std::isnormal(affine.linear().determinant()), "warp");
  if (!message.has_grid()) return Warp(affine);
  const Grid grid = from_message(message.grid());
  const Eigen::ArrayXf all = numbers(message.shifts(), 3 * grid.voxel_count(), "warp");
  Warp::Shifts shifts{Image(grid), Image(grid), Image(grid)};
  for (int axis = 0; axis < 3; ++axis)
    shifts[axis].array() = all.reshaped(all.size() / 3, 3).col(axis);
  return Warp(affine, std::move(shifts));
}

}  // namespace

v1::Adaptation to_message(const Adaptation& adaptation) {
  v1::Adaptation message;
  *message.mutable_grid() = to_message(adaptation.scan.grid);
  fill(message.mutable_scan(), adaptation.scan.values);
  *message.mutable_warp() = warp_message(adaptation.warp);
  fill(message.mutable_lesion(), adaptation.lesion);
  message.set_similarity(adaptation.similarity);
  message.set_gain(adaptation.gain);
  return message;
}

Adaptation from_message(const v1::Adaptation& message, const Grid& grid) {
  require(std::isfinite(message.gain()) && message.gain() > 0, "gain");
  return {.scan = image_of(message.grid(), message.scan(), "person's scan"),
          .warp = warp_of(message.warp()),
          .lesion = voxels_of(message.lesion(), grid, "lesion"),
          .similarity = message.similarity(),
          .gain = message.gain()};
}

void put_space(const ModelSpace& space, v1::Model& message) {
  *message.mutable_grid() = to_message(space.reference.grid);
  fill(message.mutable_reference(), space.reference.values);
  fill(message.mutable_mask(), space.mask);
  for (const Acquisition& each : space.acquisitions) {
    v1::Acquisition& stored = *message.add_acquisitions();
    stored.set_repetition_time_s(each.repetition_time_s);
    *stored.mutable_contrast() = contrast_message(each);
  }
  if (space.from_mni) *message.mutable_from_mni() = warp_message(*space.from_mni);
  if (!space.group) return;
  v1::Group& group = *message.mutable_group();
  group.set_freedom(static_cast<v1::Group::Freedom>(space.group->freedom));
  group.set_mirrors(space.group->mirrors);
  group.set_any_contrast(space.group->any_contrast);
  group.set_lesion_side(space.group->lesion_side);
  fill(group.mutable_unseen(), space.group->unseen);
  if (space.adaptation) *group.mutable_adaptation() = to_message(*space.adaptation);
}

ModelSpace space_of(const v1::Model& message) {
  ModelSpace space{.reference = image_of(message.grid(), message.reference(), "reference image")};
  const Grid& grid = space.reference.grid;
  space.mask = voxels_of(message.mask(), grid, "mask");

  for (const v1::Acquisition& each : message.acquisitions()) {
    space.acquisitions.push_back(acquisition_of(each.repetition_time_s(), each.contrast()));
  }
  if (message.has_from_mni()) space.from_mni = warp_of(message.from_mni());
  if (!message.has_group()) return space;
  const v1::Group& group = message.group();
  require(v1::Group::Freedom_IsValid(group.freedom()) && space.reference.array().maxCoeff() > 0,
          "template");
  space.group = {.freedom = static_cast<Freedom>(group.freedom()),
                 .mirrors = group.mirrors(),
                 .unseen = voxels_of(group.unseen(), grid, "template"),
                 .lesion_side = std::clamp(group.lesion_side(), -1, 1),
                 .any_contrast = group.any_contrast()};
  if (group.has_adaptation()) {
    space.adaptation = std::make_shared<Adaptation>(from_message(group.adaptation(), grid));
  }
  return space;
}

}  // namespace boldloop
