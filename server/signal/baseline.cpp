#include "signal/baseline.hpp"

namespace boldloop {

double share_of_response_kept(const Recipe& recipe, const RunTiming& timing,
                              const BlockTimes& blocks) {
  Baseline<double> baseline(recipe, timing);
  Eigen::ArrayXd value(1);
  double kept = 0;
  double whole = 0;
  const double end_s = blocks.blocks.back().end_s + blocks.delay_s;
  for (int number = 0; number * timing.repetition_time_s < end_s; ++number) {
    const double time_s = number * timing.repetition_time_s;
    const double response =
        blocks.response(blocks.first_lasting(time_s), blocks.begun_by(time_s), time_s);
    value.setConstant(response);
    baseline.remove_from(value, time_s);
    const std::size_t begun = blocks.begun_by(time_s - blocks.delay_s);
    if (begun == 0 || time_s - blocks.delay_s >= blocks.blocks[begun - 1].end_s) continue;
    kept += value[0];
    whole += response;
  }
  return whole > 0 ? kept / whole : 1;
}

}  // namespace boldloop
