#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "imaging/realigner.hpp"

namespace boldloop {

/// The latest few volumes, while we wait for magnetisation and head to come to rest.
class SettlingWindow {
 public:
  /// A volume with more framewise displacement than this is blurred by its own motion.
  static constexpr double kStillMm = 1;

  struct Entry {
    std::uint32_t number = 0;
    std::shared_ptr<const Image> image;
    double total_intensity = 0;
  };

  explicit SettlingWindow(double repetition_time_s);

  /// Returns whether the window is now full and its intensity level.
  bool add(std::uint32_t number, std::shared_ptr<const Image> image);
  void clear() { entries_.clear(); }
  [[nodiscard]] const std::deque<Entry>& entries() const { return entries_; }

  /// Each volume's fit, if all converge.
  std::optional<std::vector<Realignment>> fits(Realigner& realigner) const;
  [[nodiscard]] bool is_still(const std::vector<Realignment>& fits) const;
  std::optional<std::vector<Realignment>> fits_if_still(Realigner& realigner) const;

 private:
  std::size_t capacity_;
  std::deque<Entry> entries_;
};

}  // namespace boldloop
