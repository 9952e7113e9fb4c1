#include "store/model_message.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "store/class_names.hpp"
#include "store/fields.hpp"
#include "store/space_message.hpp"

namespace boldloop {
namespace {

using fields::fill;
using fields::numbers;
using fields::require;
using fields::rises_below;

constexpr double kWidestSmoothingMm = 50;

bool is_positive(double number) { return std::isfinite(number) && number > 0; }

void read_maps(const v1::Model& message, Model& model) {
  const std::set<std::uint32_t> distinct(message.selected().begin(), message.selected().end());
  require(!distinct.empty() && std::cmp_equal(distinct.size(), message.selected_size()) &&
              *distinct.rbegin() < model.space->mask.size(),
          "selection");
  model.selected.assign(message.selected().begin(), message.selected().end());
  model.voxel_scales = numbers(message.voxel_scales(), distinct.size(), "voxel scales");
  require((model.voxel_scales > 0).all(), "voxel scales");

  model.maps.resize(message.maps_size(), message.selected_size());
  model.map_spreads.resize(message.maps_size());
  for (int row = 0; row < message.maps_size(); ++row) {
    const v1::WeightMap& map = message.maps(row);
    const Eigen::ArrayXf weights = numbers(map.weights(), map.positions_size(), "weights");
    require(rises_below(map.positions(), distinct.size()) && std::isfinite(map.spread()) &&
                map.spread() >= 0,
            "weight maps");
    model.map_spreads[row] = map.spread();
    model.maps.startVec(row);
    for (int i = 0; i < weights.size(); ++i)
      model.maps.insertBack(row, map.positions(i)) = weights[i];
  }
  model.maps.finalize();
}

Head head_of(const v1::Head& message, int maps, int classes) {
  require(
      maps > 0 && v1::Head::Activation_IsValid(message.activation()) && is_positive(message.gain()),
      "head");
  Head head{.biases = numbers(message.biases(), maps, "biases"),
            .activation = static_cast<Head::Activation>(message.activation()),
            .gamma = message.gamma(),
            .paired_classes = message.pairwise() ? classes : 0,
            .gain = message.gain()};
  Eigen::Index width = maps;
  if (head.activation == Head::Activation::radial) {
    width = message.support_vectors_size() / maps;
    require(width > 0 && is_positive(head.gamma), "kernel");
    head.support_vectors =
        Matrix::Map(numbers(message.support_vectors(), width * maps, "kernel").data(), width, maps);
  }
  if (const Eigen::Index results = message.mixing_biases_size(); results > 0) {
    head.mixing =
        Scores::Map(numbers(message.mixing(), results * width, "mixing").data(), results, width);
    head.mixing_biases = numbers(message.mixing_biases(), results, "mixing");
    width = results;
  }
  require(width == (message.pairwise() ? classes * (classes - 1) / 2 : std::max(classes, 1)),
          "head");
  return head;
}

}  // namespace

v1::Model to_message(const Model& model) {
  v1::Model message;
  put_space(*model.space, message);
  message.set_smoothing_fwhm_mm(model.smoothing_fwhm_mm);
  fill(message.mutable_selected(), model.selected);
  fill(message.mutable_voxel_scales(), model.voxel_scales);
  for (int row = 0; row < model.maps.rows(); ++row) {
    v1::WeightMap& map = *message.add_maps();
    map.set_spread(model.map_spreads[row]);
    for (Maps::InnerIterator entry(model.maps, row); entry; ++entry) {
      map.add_positions(entry.col());
      map.add_weights(entry.value());
    }
  }
  message.mutable_drift_filter()->set_time_constant_s(model.drift_time_constant_s);
  v1::Head& head = *message.mutable_head();
  fill(head.mutable_biases(), model.head.biases);
  head.set_activation(static_cast<v1::Head::Activation>(model.head.activation));
  fill(head.mutable_support_vectors(), model.head.support_vectors);
  head.set_gamma(model.head.gamma);
  fill(head.mutable_mixing(), model.head.mixing);
  fill(head.mutable_mixing_biases(), model.head.mixing_biases);
  head.set_pairwise(model.head.paired_classes > 0);
  head.set_gain(model.head.gain);
  message.set_persistence_s(model.persistence_s);
  message.set_sharpness(model.sharpness);
  for (const std::string& name : model.classes) message.add_classes(name);
  if (model.classes.empty()) {
    message.mutable_target()->set_name(model.target);
    message.mutable_target()->set_lowest(model.target_range[0]);
    message.mutable_target()->set_highest(model.target_range[1]);
  }
  return message;
}

Model from_message(const v1::Model& message) {
  Model model{.space = std::make_shared<ModelSpace>(space_of(message)),
              .smoothing_fwhm_mm = message.smoothing_fwhm_mm(),
              .drift_time_constant_s = message.drift_filter().time_constant_s(),
              .persistence_s = message.persistence_s(),
              .sharpness = message.sharpness(),
              .classes = {message.classes().begin(), message.classes().end()},
              .target = message.target().name(),
              .target_range = {message.target().lowest(), message.target().highest()}};
  require(model.smoothing_fwhm_mm >= 0 && model.smoothing_fwhm_mm <= kWidestSmoothingMm,
          "smoothing");
  require(model.drift_time_constant_s > 0, "drift filter");
  require(model.persistence_s == 0 || is_positive(model.persistence_s), "forward filter");
  require(is_positive(model.sharpness), "calibration");
  if (message.has_target()) {
    require(model.classes.empty() && model.persistence_s == 0 &&
                is_positive(model.target_range[1] - model.target_range[0]),
            "target");
  } else {
    check_stored_class_names(model.classes);
  }
  read_maps(message, model);
  model.head = head_of(message.head(), message.maps_size(), message.classes_size());
  return model;
}

}  // namespace boldloop
