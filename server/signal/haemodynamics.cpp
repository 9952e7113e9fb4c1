#include "signal/haemodynamics.hpp"

#include <cmath>

namespace boldloop {
namespace {

/// The response to a stimulus that never ends: the distribution function of a gamma of shape 6,
/// less a sixth of that of shape 16. For a whole shape, that function is a short sum.
double step_response(double time_s) {
  constexpr double kSettledS = 60;
  if (time_s <= 0) return 0;
  if (time_s > kSettledS) return 1;
  double term = std::exp(-time_s);
  double peak = 1;
  double undershoot = 1;
  for (int power = 0; power < 16; ++power) {
    if (power < 6) peak -= term;
    undershoot -= term;
    term *= time_s / (power + 1);
  }
  return (6 * peak - undershoot) / 5;
}

}  // namespace

double haemodynamic_response(double since_s, double duration_s) {
  constexpr double kImpulseS = 0.01;
  if (duration_s <= 0) return haemodynamic_response(since_s, kImpulseS) / kImpulseS;
  return step_response(since_s) - step_response(since_s - duration_s);
}

}  // namespace boldloop
