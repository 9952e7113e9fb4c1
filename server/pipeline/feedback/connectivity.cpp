#include "pipeline/feedback/connectivity.hpp"

#include "pipeline/feedback/trend_correlation.hpp"

namespace boldloop {

Connectivity::Connectivity(const Signal& signal, double repetition_time_s)
    : absolute_(signal.absolute),
      length_(length(signal.window_s, repetition_time_s)),
      span_s_((length_ - 0.5) * repetition_time_s),
      repetition_time_s_(repetition_time_s) {}

int Connectivity::length(double window_s, double repetition_time_s) {
  return static_cast<int>(std::lround(window_s / repetition_time_s));
}

std::optional<double> Connectivity::next(double time_s, double first, double second, bool is_rest) {
  first_s_ = first_s_.value_or(time_s);
  window_.push_back({time_s, first, second, is_rest});
  while (time_s - window_.front().time_s > span_s_) window_.pop_front();
  if (time_s - *first_s_ + repetition_time_s_ < span_s_ || 3 * std::ssize(window_) < 2L * length_)
    return std::nullopt;

  TrendCorrelation correlation;
  for (const Sample& sample : window_) correlation.add(sample.time_s, sample.first, sample.second);
  const auto value = correlation.value();
  if (!value || absolute_) return value;
  if (std::ranges::all_of(window_, &Sample::is_rest)) {
    rest_sum_ += *value;
    ++rest_count_;
  }
  if (rest_count_ == 0) return std::nullopt;
  return *value - rest_sum_ / rest_count_;
}

}  // namespace boldloop
