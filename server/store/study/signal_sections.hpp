#pragma once

#include "store/study/study_file.hpp"
#include "store/toml_node.hpp"

/// The study file's [models], [regions] and [signals].
namespace boldloop {

/// A table's name, if it can be part of a column's.
std::string column_name(const TomlNode& table);

void read_sources(const TomlNode& file, StudyFile& into);
/// After the sources and the TR.
void read_signals(const TomlNode& tables, v1::Study& study);

}  // namespace boldloop
