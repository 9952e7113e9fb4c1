#pragma once

#include <string>
#include <vector>

#include "models/classifiers.hpp"

namespace boldloop {

inline constexpr const char* kAutomatic = "auto";

/// From a name such as "svm" or "lda+svm". Throws if there is no such classifier.
std::vector<const Classifier*> parse_classifiers(const std::string& name);

}  // namespace boldloop
