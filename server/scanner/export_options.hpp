#pragma once

#include <optional>

namespace boldloop {

/// How a scanner's export becomes runs. The defaults suit every vendor.
struct ExportOptions {
  /// Which echo of a multi-echo series is the run, from 1.
  int echo = 1;
  /// Overrides the files' TR.
  std::optional<double> repetition_time_s;
  /// Also take series that look like a reference or a field map.
  bool any_series = false;
  /// Do without change events, as on a share that has none.
  bool poll = false;
  /// How long a file with an unusual tail of zeros must stay unchanged.
  double settle_s = 1;
  /// The silence that ends a run, though never less than five TRs.
  double timeout_s = 30;
};

}  // namespace boldloop
