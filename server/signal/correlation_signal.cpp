#include "signal/correlation_signal.hpp"

#include <algorithm>
#include <cmath>

#include "signal/trend_correlation.hpp"

namespace boldloop {

int CorrelationSignal::length(double window_s, double repetition_time_s) {
  return static_cast<int>(std::lround(window_s / repetition_time_s));
}

std::optional<double> CorrelationSignal::correlation() const {
  // A living brain's regions vary by more than this share of their intensity. Below it there is
  // only the scanner's noise, whose chance correlations must not earn feedback.
  constexpr double kLeastVariation = 0.0005;
  TrendCorrelation correlation;
  for (const Sample& sample : window_) correlation.add(sample.time_s, sample.first, sample.second);
  return correlation.value(kLeastVariation);
}

std::optional<double> CorrelationSignal::next(const SignalInput& input) {
  const double time_s = input.time_s;
  const double tr_s = input.repetition_time_s;
  // A jump spoils the window, but leaves the correlation in rest as it was.
  if (input.follows_jump) {
    window_.clear();
    first_s_ = time_s;
  }
  window_.push_back({time_s, input.sources[regions_[0]].mean_intensity.value_or(0),
                     input.sources[regions_[1]].mean_intensity.value_or(0), input.is_rest});
  const int volumes = length(window_s_, tr_s);
  // From a window's first volume to its last, and half a TR.
  const double span_s = (volumes - 0.5) * tr_s;
  while (window_.size() > 1 && time_s - window_.front().time_s > span_s) window_.pop_front();
  if (time_s - first_s_ + tr_s < span_s || 3 * std::ssize(window_) < 2L * volumes)
    return std::nullopt;

  const auto value = correlation();
  if (!value || absolute_) return value;
  if (std::ranges::all_of(window_, &Sample::is_rest)) {
    rest_sum_ += *value;
    ++rest_count_;
  }
  if (rest_count_ == 0) return std::nullopt;
  return *value - rest_sum_ / rest_count_;
}

}  // namespace boldloop
