#include "store/model_file.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "store/class_names.hpp"
#include "store/file_header.hpp"
#include "store/messages.hpp"

namespace boldloop {
namespace {

constexpr std::size_t kMaxModelBytes = 1024 * kMegabyte;
constexpr double kWidestSmoothingMm = 50;

template <typename Field, typename Values>
void fill(Field* field, const Values& values) {
  field->Add(values.data(), values.data() + values.size());
}

v1::Model to_message(const Model& model) {
  v1::Model message;
  *message.mutable_grid() = to_message(model.space->reference.grid);
  fill(message.mutable_reference(), model.space->reference.values);
  fill(message.mutable_mask(), model.space->mask);
  message.set_smoothing_fwhm_mm(model.smoothing_fwhm_mm);
  fill(message.mutable_selected(), model.selected);
  fill(message.mutable_voxel_scales(), model.voxel_scales);
  for (int map = 0; map < model.maps.rows(); ++map) {
    fill(message.add_maps()->mutable_weights(), model.maps.row(map));
    message.mutable_maps(map)->set_spread(model.map_spreads[map]);
  }
  message.mutable_drift_filter()->set_time_constant_s(model.drift_time_constant_s);
  for (const std::string& name : model.classes) message.add_classes(name);
  fill(message.mutable_pairwise()->mutable_biases(), model.head.biases);
  message.mutable_pairwise()->set_sharpness(model.head.sharpness);
  return message;
}

void require(bool holds, std::string_view part) {
  if (!holds) throw Error("its {} cannot be used. Train the model again.", part);
}

template <typename Scalar>
Eigen::ArrayX<Scalar> numbers(const google::protobuf::RepeatedField<Scalar>& field,
                              std::size_t count, std::string_view part) {
  const auto values = Eigen::ArrayX<Scalar>::Map(field.data(), field.size());
  require(std::cmp_equal(field.size(), count) && values.allFinite(), part);
  return values;
}

template <typename List>
List rising_list(const google::protobuf::RepeatedField<std::uint32_t>& field, std::size_t limit,
                 std::string_view part) {
  require(!field.empty() && *field.rbegin() < limit &&
              std::ranges::adjacent_find(field, std::greater_equal()) == field.end(),
          part);
  return {field.begin(), field.end()};
}

std::shared_ptr<const ModelSpace> space_of(const v1::Model& message) {
  auto space = std::make_shared<ModelSpace>();
  space->reference = Image(from_message(message.grid()));
  const std::size_t voxels = space->reference.values.size();
  space->reference.array() = numbers(message.reference(), voxels, "reference image");
  space->mask = rising_list<VoxelList>(message.mask(), voxels, "mask");
  return space;
}

Model from_message(const v1::Model& message) {
  Model model{.space = space_of(message),
              .smoothing_fwhm_mm = message.smoothing_fwhm_mm(),
              .drift_time_constant_s = message.drift_filter().time_constant_s(),
              .classes = {message.classes().begin(), message.classes().end()}};
  require(model.smoothing_fwhm_mm >= 0 && model.smoothing_fwhm_mm <= kWidestSmoothingMm,
          "smoothing");
  require(model.drift_time_constant_s > 0, "drift filter");
  check_class_names(model.classes);
  model.selected = rising_list<Indices>(message.selected(), model.space->mask.size(), "selection");
  model.voxel_scales = numbers(message.voxel_scales(), model.selected.size(), "voxel scales");
  require((model.voxel_scales > 0).all(), "voxel scales");

  const int class_count = message.classes_size();
  require(message.maps_size() == class_count * (class_count - 1) / 2, "weight maps");
  model.maps.resize(message.maps_size(), std::ssize(model.selected));
  model.map_spreads.resize(message.maps_size());
  for (int map = 0; map < message.maps_size(); ++map) {
    model.map_spreads[map] = message.maps(map).spread();
    model.maps.row(map) = numbers(message.maps(map).weights(), model.selected.size(), "weights");
  }
  require(model.map_spreads.allFinite() && model.map_spreads.minCoeff() >= 0, "spreads");
  model.head = {.class_count = class_count,
                .biases = numbers(message.pairwise().biases(), message.maps_size(), "biases"),
                .sharpness = message.pairwise().sharpness()};
  require(std::isfinite(model.head.sharpness) && model.head.sharpness > 0, "calibration");
  return model;
}

}  // namespace

void write_model(const Path& path, const Model& model, const v1::Provenance& provenance) {
  v1::Model message = to_message(model);
  *message.mutable_provenance() = provenance;
  const std::string body = message.SerializeAsString();
  write_file_atomically(path, kModelHeader.bytes() + hash_hex(body) + body);
}

ModelFile read_model(const Path& path) {
  kModelHeader.require(path);
  ModelFile file{.bytes = read_file(path, kMaxModelBytes)};
  file.hash = file.bytes.substr(FileHeader::kBytes, Hasher::kHexLength);
  const auto body = std::string_view(file.bytes).substr(FileHeader::kBytes + file.hash.size());
  v1::Model message;
  if (hash_hex(body) != file.hash ||
      !message.ParseFromArray(body.data(), static_cast<int>(body.size()))) {
    throw Error(
        "{}: the model is damaged or cut short; its checksum does not match. Copy it "
        "again, or train it again.",
        path.string());
  }
  file.model = about(path.string(), [&] { return std::make_shared<Model>(from_message(message)); });
  file.provenance = message.provenance();
  return file;
}

}  // namespace boldloop
