#pragma once

#include "store/study/study_file.hpp"

namespace boldloop {

/// The bytes that another tool's display script expects over one run. Over UDP, each string is a
/// datagram.
class OutputFormat {
 public:
  using Packets = std::vector<std::string>;

  explicit OutputFormat(const Output& output) : output_(&output) {}

  [[nodiscard]] Packets hello() const;
  /// Every volume gets one, in order, since these protocols can only count.
  Packets record(const v1::VolumeUpdate& update);
  [[nodiscard]] Packets goodbye() const;

 private:
  const Output* output_;
  /// The last that was known, in AFNI's order and units.
  std::array<double, 6> motion_{};
};

/// Pyneal's reply about a volume; null for one that has not come.
std::string pyneal_reply(const Output& output, const v1::VolumeUpdate* update);

}  // namespace boldloop
