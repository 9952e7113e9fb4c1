#pragma once

#include "store/session_record.hpp"
#include "study/report/statistics.hpp"

namespace boldloop {

/// How one signal changed in one run, in its own units.
struct Success {
  /// For each block of regulation: its mean less that of the rest before it, with the sign turned
  /// where down is the aim.
  std::vector<double> changes;
  /// Each change's block, counted from 1. A block without a value has no change, but counts.
  std::vector<std::size_t> blocks;
  /// The means of both sides of those changes.
  double rest = NAN;
  double regulation = NAN;
};

/// A signal that some condition feeds back is judged in that condition's blocks, and any other in
/// all. Only volumes that had a value enter, and of a correlation only windows within one block.
Success measure_success(const v1::Study& study, const RunRecord& run, const std::string& signal);

/// "% signal change", "probability" and so on.
std::string unit_of(const v1::Signal& signal);

}  // namespace boldloop
