#pragma once

#include <nlohmann/json.hpp>

#include "offline/group/database.hpp"

namespace boldloop {

/// Each person or run that is left out, and why.
nlohmann::ordered_json exclusions_of(const Cohort& cohort);

/// One self-contained page with everybody's normalisation and motion; those left out come first.
std::string group_page(const Database& database);

}  // namespace boldloop
