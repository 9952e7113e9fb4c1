#pragma once

#include <cmath>
#include <string>
#include <vector>

namespace boldloop {

/// A mean with its uncertainty. What cannot be known from so few values is not a number.
struct Estimate {
  double mean = NAN;
  double error = NAN;
  double degrees = 0;

  static Estimate of(const std::vector<double>& values);
  /// Of independent samples, by Welch's rule.
  [[nodiscard]] Estimate minus(const Estimate& other) const;
  /// "0.41 (0.30 to 0.52)", with the 95% interval.
  [[nodiscard]] std::string text() const;
  /// Two-sided, against 0.
  [[nodiscard]] double p_value() const;
};

/// The value that `share` of them lie below; not a number if there are none.
double quantile(std::vector<double> values, double share);

/// With so many decimals, or "n/a".
std::string number_text(double value, int decimals = 2);

}  // namespace boldloop
