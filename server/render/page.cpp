#include "render/page.hpp"

#include <fmt/core.h>
#include <kainjow/mustache.hpp>
#include <nlohmann/json.hpp>

namespace boldloop {
namespace {

using Data = kainjow::mustache::data;

Data to_data(const nlohmann::ordered_json& json) {
  if (json.is_string()) return json.get<std::string>();
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_float()) return fmt::format("{:.3f}", json.get<double>());
  if (json.is_primitive()) return json.dump();
  Data data(json.is_array() ? Data::type::list : Data::type::object);
  for (const auto& entry : json.items()) {
    if (json.is_array()) {
      data.push_back(to_data(entry.value()));
    } else {
      data.set(entry.key(), to_data(entry.value()));
    }
  }
  return data;
}

}  // namespace

std::string render_page(const std::string& layout, const nlohmann::ordered_json& content) {
  return kainjow::mustache::mustache(layout).render(to_data(content));
}

}  // namespace boldloop
