#include "offline/haemodynamics.hpp"

#include <boost/math/special_functions/gamma.hpp>

namespace boldloop {
namespace {

double step_response(double time_s) {
  constexpr double kSettledS = 60;
  if (time_s <= 0) return 0;
  if (time_s > kSettledS) return 1;
  return (6 * boost::math::gamma_p(6.0, time_s) - boost::math::gamma_p(16.0, time_s)) / 5;
}

}  // namespace

double haemodynamic_response(double since_s, double duration_s) {
  constexpr double kImpulseS = 0.01;
  if (duration_s <= 0) return haemodynamic_response(since_s, kImpulseS) / kImpulseS;
  return step_response(since_s) - step_response(since_s - duration_s);
}

}  // namespace boldloop
