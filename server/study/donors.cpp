#include "study/donors.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <ranges>

#include "store/study/plan_message.hpp"

namespace boldloop {
namespace {

/// The donor's own gaps are bridged by a line, since a value held would give the arm away. One at
/// the start is filled with the mirror image of what follows.
std::vector<double> without_gaps(const google::protobuf::RepeatedField<double>& turns) {
  const auto first = std::ranges::find_if(turns, [](double value) { return !std::isnan(value); });
  std::vector<double> values;
  int gap = 0;
  for (const double value : std::ranges::subrange(first, turns.end())) {
    if (std::isnan(value)) {
      ++gap;
      continue;
    }
    for (; gap > 0; --gap) values.push_back(std::lerp(values.back(), value, 1.0 / (gap + 1)));
    values.push_back(value);
  }
  const std::vector<double> lead(
      values.begin() + 1, values.begin() + std::min(first - turns.begin() + 1, std::ssize(values)));
  values.insert(values.begin(), lead.rbegin(), lead.rend());
  return values;
}

/// With markers, a guess.
double planned_turns(const v1::Study& study, const v1::Protocol& protocol) {
  const bool intermittent = study.feedback().intermittent();
  if (protocol.by_markers()) return intermittent ? 8 : 40;
  double turns = 0;
  for (const v1::Block& block : protocol.blocks()) {
    if (study.conditions(condition_index(study, block.condition())).role() !=
        v1::Condition::ROLE_REGULATE)
      continue;
    turns += intermittent ? 1 : block.duration_s() / study.repetition_time_s();
  }
  return turns;
}

/// It must have half of its own values and half as many as are needed, or its repeats would show.
bool is_fit_to_give(const v1::KeptRun& run, double needed) {
  const auto count =
      std::ranges::count_if(run.values(), [](double value) { return !std::isnan(value); });
  return count >= 2 &&
         2.0 * static_cast<double>(count) >= std::max<double>(run.values_size(), needed);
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
  const double needed = planned_turns(study, protocol_of(study, own));
  const auto distance = [&](const v1::KeptRun* run) {
    const v1::RunIdentity& donor = run->identity();
    const auto apart = [](std::int64_t first, std::int64_t second) {
      return std::abs(first - second);
    };
    return std::tuple(donor.protocol() != own.protocol(),
                      allocation.arm_of(donor.participant()).kind() != v1::Arm::KIND_REAL,
                      run->values_size() < 0.9 * needed,
                      apart(donor.visit(), own.visit()) + apart(donor.number(), own.number()) > 0,
                      apart(allocation.rank_of(donor.participant()), rank),
                      apart(donor.visit(), own.visit()), apart(donor.number(), own.number()));
  };
  std::vector<const v1::KeptRun*> candidates;
  for (const v1::Participant& person : people) {
    for (const v1::KeptRun& run : person.runs()) {
      if (person.id() != own.participant() && is_fit_to_give(run, needed))
        candidates.push_back(&run);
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
