#include "support.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

#include "base/error.hpp"
#include "store/event_plan.hpp"

namespace boldloop::test {

bool has_real_data() {
  if (std::filesystem::exists(BOLDLOOP_DATA)) return true;
  const bool in_ci = std::getenv("CI") != nullptr;  // NOLINT(*-mt-unsafe)
  if (in_ci) FAIL("CI needs the real scans in " BOLDLOOP_DATA);
  WARN("SKIPPED: no real scans in " BOLDLOOP_DATA);
  return false;
}

Path real_data(const Path& name) { return BOLDLOOP_DATA / name; }

std::string error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

Path write_text(const Path& path, std::string_view text) {
  std::filesystem::create_directories(path.parent_path());
  const File file = open_file(path, "wb");
  REQUIRE(std::fwrite(text.data(), 1, text.size(), file.get()) == text.size());
  return path;
}

std::shared_ptr<const SimulatedHead> head(int person) {
  static std::map<int, std::shared_ptr<const SimulatedHead>> heads;
  if (!heads.contains(person)) heads[person] = std::make_shared<SimulatedHead>(person);
  return heads[person];
}

ScanSetup quick_scan(std::uint64_t seed, std::size_t volume_count) {
  return {
      .grid = centred_grid({48, 54, 34}, {4, 4, 4}), .volume_count = volume_count, .seed = seed};
}

Labels labels_of(const SimulatedRun& run) {
  const auto& names = SimulatedRun::kConditionNames;
  Labels labels(run.setup().volume_count, kNoLabel);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    for (const Event& event : run.events()) {
      const double since_s = 2.0 * static_cast<double>(i) - 4 - event.onset_s.value_or(0);
      if (since_s < 0 || since_s >= event.duration_s) continue;
      labels[i] = static_cast<int>(std::ranges::find(names, event.label) - names.begin());
    }
  }
  return labels;
}

const TrainedModel& trained() {
  static const TrainedModel model = [] {
    const auto& names = SimulatedRun::kConditionNames;
    LabelledRuns data{.classes = {names.begin(), names.end()}};
    for (const int seed : {1, 2}) {
      const SimulatedRun run(head(), quick_scan(seed));
      data.runs.push_back(run.recorded());
      data.labels.push_back(labels_of(run));
      data.plans.push_back(
          plan_from_events(data.runs.back(), run.events(), BlockTimes::kUsualDelayS, ""));
    }
    return train(data, "svm", {.fixed = {.fwhm_mm = 6, .drift_s = 120, .voxels = 300, .cost = 1}});
  }();
  return model;
}

}  // namespace boldloop::test
