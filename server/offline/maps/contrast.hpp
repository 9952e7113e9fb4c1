#pragma once

#include <string>
#include <vector>

#include <Eigen/Core>

namespace boldloop {

/// A weight for each condition, from text such as "a - b" or "(a + b) / 2 - 0.5 * c". Names match
/// in any letter case. "rest" is the baseline, unless a condition has that name.
Eigen::VectorXd parse_contrast(const std::string& text, const std::vector<std::string>& conditions);

}  // namespace boldloop
