#pragma once

#include "pipeline/decoder.hpp"

namespace boldloop {

/// Volume in, measurement out, for the runs of one session. `serve` and `decode` both are this.
class Pipeline {
 public:
  explicit Pipeline(const std::shared_ptr<const Model>& model, const Overrides& overrides = {})
      : tracker_(model->space, overrides), decoder_(model) {}

  void start_run(const Acquisition& acquisition) { tracker_.start_run(acquisition); }
  Measurement process(std::uint32_t number, Image volume) {
    return decoder_.decode(tracker_.track(number, std::move(volume)));
  }
  bool allow_other_head() { return tracker_.allow_other_head(); }
  void allow_phase_encoding() { tracker_.allow_phase_encoding(); }

 private:
  HeadTracker tracker_;
  Decoder decoder_;
};

}  // namespace boldloop
