#pragma once

#include "store/model_file.hpp"

namespace boldloop::cli {

void print_model_summary(const ModelFile& file, bool json);

}  // namespace boldloop::cli
