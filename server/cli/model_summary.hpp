#pragma once

#include "cli/json_output.hpp"
#include "store/model_file.hpp"

namespace boldloop::cli {

Json model_json(const ModelFile& file);

void print_model_summary(const ModelFile& file, bool json);

}  // namespace boldloop::cli
