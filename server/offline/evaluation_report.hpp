#pragma once

#include <nlohmann/json.hpp>

#include "offline/evaluation.hpp"

namespace boldloop {

/// Every figure of an evaluation. Each classifier's are under "classifiers", and the first one's at
/// the top as well.
nlohmann::ordered_json summarise(const Evaluation& evaluation, const LabelledRuns& data);

/// One self-contained page about the classifiers in `summary`.
std::string evaluation_page(const Evaluation& evaluation, nlohmann::ordered_json summary);

}  // namespace boldloop
