#pragma once

#include "boldloop/v1/operator.pb.h"
#include "store/model_file.hpp"

namespace boldloop {

/// Sets `chance` and `is_above_chance`. Unless `status` has a held-out score, it gets the one that
/// the file has for its use in a study.
void judge(const ModelFile& file, v1::SourceStatus& status);

/// Says so if this study would serve a model under another baseline than the best for it, and what
/// would help. It is empty otherwise, and for a region.
std::string advice_on(const v1::Study& study, const ModelFile& file);

}  // namespace boldloop
