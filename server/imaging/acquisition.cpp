#include "imaging/acquisition.hpp"

#include <string_view>

#include <fmt/core.h>

namespace boldloop {

bool Acquisition::is_distorted_unlike(const Acquisition& other) const {
  if (phase_encoding.isZero() || other.phase_encoding.isZero()) return false;
  const double cosine = phase_encoding.dot(other.phase_encoding);
  return (has_polarity && other.has_polarity ? cosine : std::abs(cosine)) < 0.5;
}

std::string Acquisition::phase_encoding_name() const {
  constexpr std::string_view kLowEnds = "LPI";
  constexpr std::string_view kHighEnds = "RAS";
  if (phase_encoding.isZero()) return "unknown";
  Eigen::Index axis = 0;
  phase_encoding.cwiseAbs().maxCoeff(&axis);
  if (!has_polarity) return {kHighEnds[axis], '-', kLowEnds[axis]};
  if (phase_encoding[axis] > 0) return {kLowEnds[axis], '>', kHighEnds[axis]};
  return {kHighEnds[axis], '>', kLowEnds[axis]};
}

std::string Acquisition::description() const {
  return fmt::format("TR {:g} s, TE {}, phase encoding {}", repetition_time_s,
                     echo_time_ms > 0 ? fmt::format("{:.3g} ms", echo_time_ms) : "unknown",
                     phase_encoding_name());
}

}  // namespace boldloop
