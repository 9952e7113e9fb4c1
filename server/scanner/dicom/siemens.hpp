#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "scanner/dicom/tags.hpp"

namespace boldloop::dicom {

/// The numbers of one field of a CSA header; empty if it is absent or the header is damaged.
std::vector<double> csa_numbers(std::string_view header, std::string_view field);

/// The text of the console's protocol, wherever this software version keeps it.
class SiemensProtocol {
 public:
  explicit SiemensProtocol(const Item& file);

  [[nodiscard]] bool exists() const { return !text_.empty(); }
  /// The protocol leaves out values of 0, and so does a missing protocol.
  [[nodiscard]] int count(std::string_view name) const;
  /// From 1; nothing unless the protocol has several echoes and this is one.
  [[nodiscard]] std::optional<int> echo_at(double echo_time_ms) const;

 private:
  std::string_view text_;
  std::vector<double> echo_times_ms_;
};

}  // namespace boldloop::dicom
