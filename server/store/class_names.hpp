#pragma once

#include <string>
#include <vector>

namespace boldloop {

/// Throws unless it stays plain text in a table cell.
void check_plain_name(const std::string& name, const char* kind = "class");

/// Throws unless these can be a model's classes: 2 to Model::kMaxClasses different names, each of
/// which stays plain text in a table cell.
void check_class_names(const std::vector<std::string>& names);
/// The same, but names need only differ in their bytes, whatever Unicode makes of them.
void check_stored_class_names(const std::vector<std::string>& names);

}  // namespace boldloop
