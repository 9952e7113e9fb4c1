#include "study/donors.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace boldloop {
namespace {

/// The donor's own gaps are bridged by a line, since a value held would give the arm away.
std::vector<double> without_gaps(const google::protobuf::RepeatedField<double>& turns) {
  std::vector<double> values;
  int gap = 0;
  for (const double value : turns) {
    if (std::isnan(value)) {
      ++gap;
      continue;
    }
    for (; gap > 0 && !values.empty(); --gap)
      values.push_back(std::lerp(values.back(), value, 1.0 / (gap + 1)));
    gap = 0;
    values.push_back(value);
  }
  return values;
}

bool is_fit_to_give(const v1::KeptRun& run) {
  const auto count =
      std::ranges::count_if(run.values(), [](double value) { return !std::isnan(value); });
  return count >= 2 && 2 * count >= run.values_size();
}

std::vector<double> random_values(const v1::Study& study) {
  constexpr std::size_t kCount = 4000;
  constexpr double kSlownessS = 6;
  constexpr double kSpread = 0.22;
  const double kept =
      study.feedback().intermittent() ? 0 : std::exp(-study.repetition_time_s() / kSlownessS);
  std::mt19937_64 random(std::random_device{}());
  std::normal_distribution<double> noise(0, kSpread);
  std::vector<double> values(kCount);
  double state = noise(random);
  for (double& value : values) {
    state = kept * state + std::sqrt(1 - kept * kept) * noise(random);
    value = std::clamp(0.5 + state, 0.0, 1.0);
  }
  return values;
}

}  // namespace

void choose_donor(const v1::Study& study, const Allocation& allocation,
                  const std::vector<v1::Participant>& people, v1::RunPlan& plan) {
  const v1::RunIdentity& own = plan.identity();
  const int rank = allocation.rank_of(own.participant());
  const auto distance = [&](const v1::KeptRun* run) {
    const v1::RunIdentity& donor = run->identity();
    const auto apart = [](std::int64_t first, std::int64_t second) {
      return std::abs(first - second);
    };
    return std::tuple(donor.protocol() != own.protocol(),
                      allocation.arm_of(donor.participant()).kind() != v1::Arm::KIND_REAL,
                      apart(donor.visit(), own.visit()) + apart(donor.number(), own.number()) > 0,
                      apart(allocation.rank_of(donor.participant()), rank),
                      apart(donor.visit(), own.visit()), apart(donor.number(), own.number()));
  };
  std::vector<const v1::KeptRun*> candidates;
  for (const v1::Participant& person : people) {
    for (const v1::KeptRun& run : person.runs()) {
      if (person.id() != own.participant() && is_fit_to_give(run)) candidates.push_back(&run);
    }
  }
  const v1::KeptRun* const best =
      candidates.empty() ? nullptr : std::ranges::min(candidates, {}, distance);
  const std::vector<double> values =
      best != nullptr ? without_gaps(best->values()) : random_values(study);
  if (best != nullptr) *plan.mutable_donor() = best->identity();
  plan.mutable_yoked_values()->Add(values.begin(), values.end());
}

}  // namespace boldloop
