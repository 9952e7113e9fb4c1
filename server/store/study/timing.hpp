#pragma once

#include <optional>
#include <string>
#include <vector>

#include "boldloop/v1/study.pb.h"

namespace boldloop {

struct TimingFault {
  std::string text;
  /// Where it lies, unless that is the whole protocol.
  std::optional<std::size_t> block;
  /// It can be run all the same.
  bool is_warning = false;
};

/// Plays a protocol through, and says where it could not give the feedback that it promises.
std::vector<TimingFault> check_timing(const v1::Study& study, const v1::Protocol& protocol);

}  // namespace boldloop
