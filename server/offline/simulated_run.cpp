#include "offline/simulated_run.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include <boost/random/mersenne_twister.hpp>
#include <boost/random/normal_distribution.hpp>
#include <fmt/core.h>

#include "imaging/sampling.hpp"
#include "signal/haemodynamics.hpp"

namespace boldloop {
namespace {

constexpr double kFirstOnsetS = 16;
constexpr double kBlockS = 16;
constexpr double kRestS = 7;
constexpr double kPeakResponse = 0.015;
constexpr double kThermalNoise = 14;
constexpr double kPhysiologicalNoise = 0.003;
constexpr double kDriftPerS = 4e-5;
constexpr double kT1S = 1.4;

/// Boost's ziggurat is several times faster than the standard library's normal distribution.
class Noise {
 public:
  explicit Noise(std::uint64_t seed) : engine_(seed) {}
  float operator()() { return normal_(engine_); }
  Vec3 vector() { return Vec3{(*this)(), (*this)(), (*this)()}; }

 private:
  boost::random::mt19937_64 engine_;
  boost::random::normal_distribution<float> normal_;
};

class SimulatedSource : public VolumeSource {
 public:
  explicit SimulatedSource(SimulatedRun run) : run_(std::move(run)) {}

  std::optional<NumberedVolume> next() override {
    if (next_ == run_.setup().volume_count) return std::nullopt;
    const std::uint32_t number = next_++;
    return NumberedVolume{number, StoredVolume::as_int16(run_.render(number))};
  }

 private:
  SimulatedRun run_;
  std::uint32_t next_ = 0;
};

}  // namespace

const std::array<std::string, SimulatedHead::kConditions> SimulatedRun::kConditionNames{
    "faces", "places", "tools"};

SimulatedRun::SimulatedRun(std::shared_ptr<const SimulatedHead> head, ScanSetup setup)
    : head_(std::move(head)), setup_(std::move(setup)) {
  std::mt19937_64 random(setup_.seed);
  auto order = kConditionNames;
  const double length_s = static_cast<double>(setup_.volume_count) * setup_.repetition_time_s;
  for (std::size_t block = 0;; ++block) {
    const double onset_s = kFirstOnsetS + static_cast<double>(block) * (kBlockS + kRestS);
    if (onset_s + kBlockS > length_s) break;
    if (block % order.size() == 0) std::ranges::shuffle(order, random);
    events_.push_back({onset_s, kBlockS, order[block % order.size()]});
  }

  if (setup_.events) events_ = *setup_.events;

  Noise noise(random());
  drift_slope_ = noise.vector() / 100;
  HeadMotion now;
  for (std::size_t i = 0; i < setup_.volume_count; ++i) {
    motion_.push_back(now);
    now.translation_mm = 0.995 * now.translation_mm + 0.03 * noise.vector();
    now.rotation_rad = 0.995 * now.rotation_rad + 0.0004 * noise.vector();
  }
}

Rigid SimulatedRun::pose(std::size_t volume) const {
  return motion_[volume].to_rigid(setup_.grid) * setup_.position.to_rigid(setup_.grid);
}

double SimulatedRun::activity(int condition, double time_s) const {
  double total = 0;
  for (const Event& event : events_) {
    if (event.label != kConditionNames[condition]) continue;
    const double since_s = time_s - event.onset_s.value_or(0);
    total += haemodynamic_response(since_s, event.duration_s.value_or(0));
  }
  return total;
}

Image SimulatedRun::render(std::size_t volume) const {
  const Grid& grid = setup_.grid;
  const double time_s = static_cast<double>(volume) * setup_.repetition_time_s;
  Noise noise(setup_.seed * RunInfo::kMaxVolumes + volume + 1);

  Image head(head_->anatomy().grid, 1);
  for (int condition = 0; condition < SimulatedHead::kConditions; ++condition) {
    head.array() += static_cast<float>(kPeakResponse * activity(condition, time_s)) *
                    head_->response(condition).array();
  }
  head.array() *= head_->anatomy().array();
  Image image = resample(head, grid, pose(volume).inverse()).image;

  // What varies slowly across the image is computed on a coarse grid.
  Image field(grid.coarsened(14));
  const double level = setup_.gain * (1 + 0.15 * std::exp(-time_s / kT1S));
  for (std::size_t i = 0; i < field.values.size(); ++i) {
    const Vec3 at = field.grid.position_of(i) - grid.centre();
    const double coil = 0.85 + 0.3 * std::tanh(at.head<2>().squaredNorm() / 8000);
    const double drift = kDriftPerS * std::min(time_s, 1200.0) * (drift_slope_.dot(at) - 0.5);
    field.values[i] =
        static_cast<float>(level * coil * (1 + drift + kPhysiologicalNoise * noise()));
  }
  image.array() *= resample(field, grid).image.array();
  const auto thermal = static_cast<float>(setup_.gain * kThermalNoise);
  for (float& value : image.values) value = std::abs(value + thermal * (2 + noise())) + 1;
  return image;
}

RecordedRun SimulatedRun::recorded() const {
  return {.path = fmt::format("simulated-{}", setup_.seed),
          .info = {.grid = setup_.grid, .acquisition = {setup_.repetition_time_s}},
          .volume_count = setup_.volume_count,
          .open = [run = *this] { return std::make_unique<SimulatedSource>(run); }};
}

}  // namespace boldloop
