#include "study/report/statistics.hpp"

#include <algorithm>

#include <Eigen/Core>
#include <boost/math/distributions/students_t.hpp>
#include <fmt/core.h>

namespace boldloop {

Estimate Estimate::of(const std::vector<double>& values) {
  if (values.empty()) return {};
  const auto all = Eigen::ArrayXd::Map(values.data(), std::ssize(values));
  const auto count = static_cast<double>(values.size());
  return {all.mean(), std::sqrt((all - all.mean()).square().sum() / (count - 1) / count),
          count - 1};
}

Estimate Estimate::minus(const Estimate& other) const {
  const double own = error * error;
  const double theirs = other.error * other.error;
  return {
      mean - other.mean, std::sqrt(own + theirs),
      (own + theirs) * (own + theirs) / (own * own / degrees + theirs * theirs / other.degrees)};
}

std::string Estimate::text() const {
  if (std::isnan(error) || error == 0) return number_text(mean);
  const double half = error * boost::math::quantile(boost::math::students_t(degrees), 0.975);
  return fmt::format("{} ({} to {})", number_text(mean), number_text(mean - half),
                     number_text(mean + half));
}

double Estimate::p_value() const {
  if (std::isnan(error) || error == 0) return NAN;
  return 2 * boost::math::cdf(boost::math::students_t(degrees), -std::abs(mean / error));
}

double quantile(std::vector<double> values, double share) {
  if (values.empty()) return NAN;
  const auto place = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

std::string number_text(double value, int decimals) {
  return std::isfinite(value) ? fmt::format("{:.{}f}", value, decimals) : "n/a";
}

}  // namespace boldloop
