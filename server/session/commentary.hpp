#pragma once

#include "base/log.hpp"
#include "boldloop/v1/display.pb.h"
#include "signal/model_space.hpp"

namespace boldloop {

/// Logs what an operator should know about one run: rulings, and each change for the worse or back.
class Commentary {
 public:
  /// Refusals can be left to a caller that fails with them.
  explicit Commentary(log::Subject run, bool with_refusals = true)
      : run_(std::move(run)), with_refusals_(with_refusals) {}

  /// Warns of how the run was measured, if unlike the training runs.
  void compare(const ModelSpace& space, const Acquisition& run) const;
  /// A volume's rulings come before its measurement.
  void note(const v1::Alignment& ruling);
  void note(std::uint32_t volume, const v1::Measurement& measurement);

 private:
  log::Subject run_;
  bool with_refusals_;
  v1::Status last_status_ = v1::STATUS_WARMING_UP;
  bool has_ruling_ = false;
};

}  // namespace boldloop
