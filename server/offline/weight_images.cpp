#include "offline/weight_images.hpp"

#include <fmt/core.h>

namespace boldloop {

std::vector<std::string> map_names(const DecoderSource& source) {
  const Model& model = *source.model;
  const Decoder& decoder = source.decoder();
  if (!decoder.has_named_maps()) return {"importance"};
  if (model.classes.empty()) return {model.target};
  if (decoder.head.paired_classes == 0) return model.classes;
  std::vector<std::string> names;
  for (const auto& [a, b] : class_pairs(decoder.head.paired_classes))
    names.push_back(fmt::format("{} > {}", model.classes[a], model.classes[b]));
  return names;
}

std::vector<Image> weight_images(const DecoderSource& source) {
  const Model& model = *source.model;
  const Decoder& decoder = source.decoder();
  const Maps effective = decoder.effective_maps(*model.space) *
                         static_cast<float>(decoder.head.gain * decoder.feedback_gain.value_or(1));
  const Matrix maps =
      decoder.has_named_maps()
          ? Matrix(effective)
          : Matrix(
                (Eigen::RowVectorXf::Ones(effective.rows()) * effective.cwiseAbs2()).cwiseSqrt());
  std::vector<Image> images;
  for (const auto& map : maps.rowwise())
    images.emplace_back(model.space->reference.grid).array()(model.space->mask) = map.transpose();
  return images;
}

std::vector<Image> weight_images(const Source& source) {
  if (const auto* decoder = std::get_if<DecoderSource>(&source.kind))
    return weight_images(*decoder);
  const auto space = source.space();
  Image image(space->reference.grid);
  image.array()(space->mask) = 1 / static_cast<float>(space->mask.size());
  return {image};
}

}  // namespace boldloop
