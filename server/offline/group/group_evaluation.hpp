#pragma once

#include "offline/evaluation.hpp"
#include "offline/group/database.hpp"

namespace boldloop {

/// Decodes each person as the daemon would, with a model and a template image that never saw them.
/// Beyond ten people, a tenth is left out at a time.
Evaluation evaluate_group(const Database& database, const std::vector<std::string>& classifiers,
                          const FixedSettings& fixed);

}  // namespace boldloop
