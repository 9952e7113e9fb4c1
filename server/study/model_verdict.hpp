#pragma once

#include "boldloop/v1/operator.pb.h"
#include "store/model_file.hpp"

namespace boldloop {

/// Sets `chance` and `is_above_chance`. Unless `status` has a held-out score, it gets the one that
/// the file has for its use in a study.
void judge(const ModelFile& file, v1::SourceStatus& status);

/// What training a model again would gain in this study. It is empty if the model has a fit for
/// runs with a schedule, and for a region.
std::string retraining_advice(const v1::Study& study, const ModelFile& file);

}  // namespace boldloop
