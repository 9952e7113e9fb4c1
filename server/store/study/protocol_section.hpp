#pragma once

#include "store/study/study_file.hpp"
#include "store/toml_node.hpp"

namespace boldloop {

/// Adds one of the study file's [protocols], once all else but the arms is read.
void read_protocol(const TomlNode& table, StudyFile& into);

}  // namespace boldloop
