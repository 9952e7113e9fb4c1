#pragma once

#include "base/log.hpp"
#include "boldloop/v1/scanner.pb.h"

namespace boldloop::cli {

/// Logs what the daemon says about a run that is being sent, each thing once.
class RunNews {
 public:
  void tell(const v1::Acknowledgement& latest) {
    const std::string& reason = latest.refusal().reason();
    if (reason != refusal_ && !reason.empty()) log::warning("refused: {}", reason);
    refusal_ = reason;
    while (alarms_ < latest.alarms_size()) log::alarm("{:?}", latest.alarms(alarms_++));
  }

 private:
  std::string refusal_;
  int alarms_ = 0;
};

}  // namespace boldloop::cli
