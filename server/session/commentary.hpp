#pragma once

#include <string>

#include "pipeline/decoder.hpp"

namespace boldloop {

/// Logs what an operator should know about one run: rulings, and each change for the worse or back.
class Commentary {
 public:
  /// Refusals can be left to a caller that fails with them.
  explicit Commentary(std::string run_name, bool with_refusals = true)
      : run_name_(std::move(run_name)), with_refusals_(with_refusals) {}

  /// Warns of how the run was measured, if unlike the training runs.
  void compare(const ModelSpace& space, const Acquisition& run) const;
  void note(std::uint32_t volume, const Measurement& measurement);

 private:
  std::string run_name_;
  bool with_refusals_;
  Status last_status_ = Status::warming_up;
};

}  // namespace boldloop
