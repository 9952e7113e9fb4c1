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

void read_maps(const auto& message, const ModelSpace& space, Decoder& decoder) {
  const std::set<std::uint32_t> distinct(message.selected().begin(), message.selected().end());
  require(!distinct.empty() && std::cmp_equal(distinct.size(), message.selected_size()) &&
              *distinct.rbegin() < space.mask.size(),
          "selection");
  decoder.selected.assign(message.selected().begin(), message.selected().end());
  decoder.voxel_scales = numbers(message.voxel_scales(), distinct.size(), "voxel scales");
  require((decoder.voxel_scales > 0).all(), "voxel scales");

  decoder.maps.resize(message.maps_size(), message.selected_size());
  decoder.map_spreads.resize(message.maps_size());
  for (int row = 0; row < message.maps_size(); ++row) {
    const v1::WeightMap& map = message.maps(row);
    const Eigen::ArrayXf weights = numbers(map.weights(), map.positions_size(), "weights");
    require(rises_below(map.positions(), distinct.size()) && std::isfinite(map.spread()) &&
                map.spread() >= 0,
            "weight maps");
    decoder.map_spreads[row] = map.spread();
    decoder.maps.startVec(row);
    for (int i = 0; i < weights.size(); ++i)
      decoder.maps.insertBack(row, map.positions(i)) = weights[i];
  }
  decoder.maps.finalize();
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

// These two take a v1::Model or a v1::Decoder, which name a fit's fields alike.

Decoder decoder_of(const auto& message, const Model& model) {
  Decoder decoder{
      .recipe = {message.drift_filter().uses_blocks(), message.drift_filter().time_constant_s()},
      .smoothing_fwhm_mm = message.smoothing_fwhm_mm(),
      .persistence_s = message.persistence_s(),
      .sharpness = message.sharpness()};
  require(decoder.smoothing_fwhm_mm >= 0 && decoder.smoothing_fwhm_mm <= kWidestSmoothingMm,
          "smoothing");
  require(decoder.recipe.memory_s > 0, "drift filter");
  require(
      decoder.persistence_s == 0 || (is_positive(decoder.persistence_s) && !model.classes.empty()),
      "forward filter");
  require(is_positive(decoder.sharpness), "calibration");
  read_maps(message, *model.space, decoder);
  decoder.head =
      head_of(message.head(), message.maps_size(), static_cast<int>(model.classes.size()));
  return decoder;
}

void put_decoder(const Decoder& decoder, auto& message) {
  message.set_smoothing_fwhm_mm(decoder.smoothing_fwhm_mm);
  fill(message.mutable_selected(), decoder.selected);
  fill(message.mutable_voxel_scales(), decoder.voxel_scales);
  for (int row = 0; row < decoder.maps.rows(); ++row) {
    v1::WeightMap& map = *message.add_maps();
    map.set_spread(decoder.map_spreads[row]);
    for (Maps::InnerIterator entry(decoder.maps, row); entry; ++entry) {
      map.add_positions(entry.col());
      map.add_weights(entry.value());
    }
  }
  message.mutable_drift_filter()->set_time_constant_s(decoder.recipe.memory_s);
  message.mutable_drift_filter()->set_uses_blocks(decoder.recipe.uses_blocks);
  v1::Head& head = *message.mutable_head();
  fill(head.mutable_biases(), decoder.head.biases);
  head.set_activation(static_cast<v1::Head::Activation>(decoder.head.activation));
  fill(head.mutable_support_vectors(), decoder.head.support_vectors);
  head.set_gamma(decoder.head.gamma);
  fill(head.mutable_mixing(), decoder.head.mixing);
  fill(head.mutable_mixing_biases(), decoder.head.mixing_biases);
  head.set_pairwise(decoder.head.paired_classes > 0);
  head.set_gain(decoder.head.gain);
  message.set_persistence_s(decoder.persistence_s);
  message.set_sharpness(decoder.sharpness);
}

}  // namespace

v1::Model to_message(const Model& model) {
  v1::Model message;
  put_space(*model.space, message);
  put_decoder(model.unscheduled, message);
  if (model.scheduled) {
    put_decoder(*model.scheduled, *message.mutable_scheduled());
    if (const auto gain = model.scheduled->feedback_gain)
      message.mutable_scheduled()->set_feedback_gain(*gain);
  }
  for (const std::string& name : model.classes) message.add_classes(name);
  if (model.classes.empty()) {
    message.mutable_target()->set_name(model.target);
    message.mutable_target()->set_lowest(model.target_range[0]);
    message.mutable_target()->set_highest(model.target_range[1]);
  }
  return message;
}

Model from_message(const v1::Model& message, std::shared_ptr<const ModelSpace> space) {
  Model model{.space = std::move(space),
              .classes = {message.classes().begin(), message.classes().end()},
              .target = message.target().name(),
              .target_range = {message.target().lowest(), message.target().highest()}};
  if (message.has_target()) {
    require(model.classes.empty() && is_positive(model.target_range[1] - model.target_range[0]),
            "target");
  } else {
    check_stored_class_names(model.classes);
  }
  model.unscheduled = decoder_of(message, model);
  require(!model.unscheduled.recipe.uses_blocks, "drift filter");
  if (!message.has_scheduled()) return model;
  Decoder& scheduled = model.scheduled.emplace(decoder_of(message.scheduled(), model));
  if (message.scheduled().has_feedback_gain()) {
    require(is_positive(message.scheduled().feedback_gain()), "calibration");
    scheduled.feedback_gain = message.scheduled().feedback_gain();
  }
  return model;
}

}  // namespace boldloop
