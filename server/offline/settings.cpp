#include "offline/settings.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace boldloop {

std::string Settings::classifier_name() const {
  std::vector<std::string_view> names(classifiers.size());
  std::ranges::transform(classifiers, names.begin(), &Classifier::name);
  return fmt::to_string(fmt::join(names, "+"));
}

std::vector<std::pair<std::string, double>> Settings::values() const {
  std::vector<std::pair<std::string, double>> all{
      {"fwhm-mm", fwhm_mm},
      {recipe.uses_blocks ? "memory-s" : "drift-s", recipe.memory_s},
      {"voxels", voxels}};
  if (std::ranges::any_of(classifiers, &Classifier::has_cost)) all.emplace_back("cost", hyper.cost);
  if (std::ranges::any_of(classifiers, &Classifier::has_shrinkage))
    all.emplace_back("shrinkage", hyper.shrinkage);
  if (std::ranges::any_of(classifiers, &Classifier::has_gamma))
    all.emplace_back("gamma", hyper.gamma);
  if (classifiers.front()->ensemble)
    all.insert(all.end(), {{"members", hyper.members}, {"subspace", hyper.subspace}});
  if (hyper.persistence_s) all.emplace_back("persistence-s", *hyper.persistence_s);
  if (keep) all.emplace_back("keep", *keep);
  return all;
}

std::string Settings::as_options() const {
  std::string options = "--classifier " + classifier_name();
  for (const auto& [name, value] : values()) options += fmt::format(" --{} {:.8g}", name, value);
  return options + (hyper.vote && classifiers.front()->ensemble ? " --vote" : "");
}

}  // namespace boldloop
