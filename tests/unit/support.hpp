#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/files.hpp"
#include "catch.hpp"
#include "offline/simulated_run.hpp"
#include "offline/training.hpp"

namespace boldloop::test {

/// Whether the real scans are there. If not, it marks the test as skipped, or fails it in CI.
bool has_real_data();
Path real_data(const Path& name);

/// The message of the Error that `work` throws; empty if it throws none.
std::string error_of(const std::function<void()>& work);

/// Matches a message that has `part` in it.
inline auto says(const std::string& part) {
  return Catch::Matchers::Predicate<std::string>(
      [part](const std::string& text) { return text.find(part) != std::string::npos; },
      "says " + part);
}

Path write_text(const Path& path, std::string_view text);

std::shared_ptr<const SimulatedHead> head(int person = 1);
/// A coarse, quick scan.
ScanSetup quick_scan(std::uint64_t seed, std::size_t volume_count = 80);
Labels labels_of(const SimulatedRun& run);
/// Trained once, on two runs of person 1.
const TrainedModel& trained();

}  // namespace boldloop::test
