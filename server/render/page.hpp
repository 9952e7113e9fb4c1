#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

namespace boldloop {

/// Fills a Mustache template, escaping all text. Fractions get three decimals.
std::string render_page(const std::string& layout, const nlohmann::ordered_json& content);

}  // namespace boldloop
