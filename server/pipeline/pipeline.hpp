#pragma once

#include "pipeline/decoder.hpp"

namespace boldloop {

/// Volume in, measurement out, for the runs of one session. `serve` and `decode` both are this.
class Pipeline {
 public:
  explicit Pipeline(const std::shared_ptr<const Model>& model, bool allow_any_head = false)
      : tracker_(model->space, allow_any_head), decoder_(model) {}

  void start_run(double repetition_time_s) { tracker_.start_run(repetition_time_s); }
  Measurement process(std::uint32_t number, Image volume) {
    return decoder_.decode(tracker_.track(number, std::move(volume)));
  }
  bool allow_other_head() { return tracker_.allow_other_head(); }

 private:
  HeadTracker tracker_;
  Decoder decoder_;
};

}  // namespace boldloop
