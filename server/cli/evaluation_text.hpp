#pragma once

#include "cli/json_output.hpp"
#include "store/labels.hpp"

namespace boldloop::cli {

/// What `summarise` gives, for a terminal.
void print_evaluation(const Json& summary, const LabelledRuns& data);

}  // namespace boldloop::cli
