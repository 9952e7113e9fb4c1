#include "offline/weight_images.hpp"

#include <fmt/core.h>

namespace boldloop {

std::vector<std::string> map_names(const Model& model) {
  if (!model.has_named_maps()) return {"importance"};
  if (model.classes.empty()) return {model.target};
  if (model.head.paired_classes == 0) return model.classes;
  std::vector<std::string> names;
  for (const auto& [a, b] : class_pairs(model.head.paired_classes))
    names.push_back(fmt::format("{} > {}", model.classes[a], model.classes[b]));
  return names;
}

std::vector<Image> weight_images(const Model& model) {
  const Maps effective = model.effective_maps() * static_cast<float>(model.head.gain);
  const Matrix maps =
      model.has_named_maps()
          ? Matrix(effective)
          : Matrix(
                (Eigen::RowVectorXf::Ones(effective.rows()) * effective.cwiseAbs2()).cwiseSqrt());
  std::vector<Image> images;
  for (const auto& map : maps.rowwise())
    images.emplace_back(model.space->reference.grid).array()(model.space->mask) = map.transpose();
  return images;
}

}  // namespace boldloop
