#include "signal/baseline.hpp"

#include <cmath>
#include <functional>

#include "feedback/schedule.hpp"
#include "models/calibration.hpp"
#include "models/chain.hpp"
#include "signal/haemodynamics.hpp"
#include "support.hpp"

namespace boldloop::test {
namespace {

using Course = std::function<double(double time_s)>;

constexpr double kRunS = 420;

RunTiming blocks_of(double length_s, double period_s, double tr_s) {
  RunTiming timing{.repetition_time_s = tr_s, .least_rest_s = 8};
  for (int block = 0; 30 + block * period_s + length_s < kRunS; ++block)
    timing.times.blocks.push_back({30 + block * period_s, 30 + block * period_s + length_s});
  return timing;
}

/// The response to the first `count` blocks.
Course response_to(const RunTiming& timing, std::size_t count = SIZE_MAX) {
  return [blocks = timing.times.blocks, count](double time_s) {
    double sum = 0;
    for (std::size_t i = 0; i < std::min(count, blocks.size()); ++i)
      sum += haemodynamic_response(time_s - blocks[i].onset_s, blocks[i].end_s - blocks[i].onset_s);
    return sum;
  };
}

/// The mean of a course over one block, delayed by 4 s: as it is, and with the baseline removed.
std::pair<double, double> means_in(std::size_t block, const Course& course, const RunTiming& timing,
                                   double memory_s) {
  Baseline<double> baseline({.uses_blocks = true, .memory_s = memory_s}, timing);
  const BlockTimes::Span span = timing.times.blocks[block];
  Eigen::Array3d sums = Eigen::Array3d::Zero();
  for (int number = 0; number * timing.repetition_time_s < span.end_s + 4; ++number) {
    const double time_s = number * timing.repetition_time_s;
    Eigen::ArrayXd value = Eigen::ArrayXd::Constant(1, 1000 + course(time_s));
    baseline.remove_from(value, time_s);
    if (time_s >= span.onset_s + 4) sums += Eigen::Array3d(course(time_s), value[0], 1);
  }
  return {sums[0] / sums[2], sums[1] / sums[2]};
}

}  // namespace

TEST_CASE("the block baseline leaves a response whole in every block, at any TR") {
  const auto [length_s, period_s] = GENERATE(table<double, double>({{60, 90}, {6, 20}, {12, 20}}));
  const RunTiming timing = blocks_of(length_s, period_s, GENERATE(0.5, 2.0, 3.0));
  const double memory_s = GENERATE(120.0, 240.0, 480.0);
  for (std::size_t block = 0; block < timing.times.blocks.size(); ++block) {
    const auto [whole, kept] = means_in(block, response_to(timing), timing, memory_s);
    CHECK(kept / whole == Approx(1).margin(0.07));
  }
}

TEST_CASE("a block without a response shows none, whatever the blocks before it had") {
  const auto [length_s, period_s] = GENERATE(table<double, double>({{40, 60}, {6, 20}, {12, 20}}));
  const RunTiming timing = blocks_of(length_s, period_s, 2);
  const auto [undershoot, shown] =
      means_in(5, response_to(timing, 5), timing, GENERATE(120.0, 240.0, 480.0));
  CHECK(shown == Approx(undershoot).margin(0.04));
}

TEST_CASE("success that begins halfway through a long block is not taken for drift") {
  const RunTiming timing = blocks_of(60, 90, GENERATE(0.8, 2.0));
  const double memory_s = GENERATE(kRegionMemoryS, kDecoderMemoryS);
  for (std::size_t block = 0; block < timing.times.blocks.size(); ++block) {
    const Course late = [&](double time_s) {
      return haemodynamic_response(time_s - timing.times.blocks[block].onset_s - 30, 30);
    };
    const auto [whole, kept] = means_in(block, late, timing, memory_s);
    CHECK(kept / whole == Approx(0.85).margin(0.15));
  }
}

TEST_CASE("a region's baseline follows straight and curved drift through a long block") {
  const RunTiming timing = blocks_of(60, 90, 2);
  const Course drift =
      GENERATE(Course([](double time_s) { return 3 * time_s / kRunS; }),
               Course([](double time_s) { return 2 * std::pow(time_s / kRunS, 2); }),
               Course([](double time_s) { return 2 * std::exp(-time_s / 300); }));
  for (std::size_t block = 1; block < timing.times.blocks.size(); ++block)
    CHECK(means_in(block, drift, timing, 120).second == Approx(0).margin(0.1));
}

TEST_CASE("the block baseline takes in what follows the head, and leaves the response") {
  const RunTiming timing = blocks_of(20, 40, 2);
  const Course response = response_to(timing);
  const double per_mm = GENERATE(0.0, 3.0);
  Baseline<double> baseline({.uses_blocks = true, .memory_s = kDecoderMemoryS}, timing);
  for (int time_s = 0; time_s < kRunS; time_s += 2) {
    const HeadMotion head{.translation_mm = {0, 0, 0.5 * std::sin(time_s / 11.0)}};
    Eigen::ArrayXd value =
        Eigen::ArrayXd::Constant(1, response(time_s) + per_mm * head.translation_mm.z());
    baseline.remove_from(value, time_s, head);
    if (time_s > kRunS / 2) CHECK(value[0] == Approx(response(time_s)).margin(0.15));
  }
}

TEST_CASE("a baseline that starts among blocks comes with short rests, and not without any") {
  const double rest_s = GENERATE(0, 4, 6);
  const RunTiming timing = blocks_of(12, 12 + rest_s, 2);
  Baseline<double> baseline(
      {.uses_blocks = true, .memory_s = GENERATE(kRegionMemoryS, kDecoderMemoryS)}, timing);
  int time_s = 100;
  for (Eigen::ArrayXd none; time_s < 300 && !baseline.remove_from(none, time_s);) time_s += 2;
  CHECK(time_s > 110);
  CHECK((rest_s > 0 ? time_s < 180 : time_s == 300));
}

TEST_CASE("markers that come as their blocks begin give what a fixed schedule gives") {
  const double delay_s = GENERATE(0.0, 4.0, 6.0);
  const std::vector<Condition> conditions{{}, {.role = Condition::Role::task}};
  const std::vector<Block> blocks{
      {1, 11, 24}, {1, 24, 31}, {1, 31.5, 32}, {1, 32.5, 33}, {1, 80, 95}};
  const RunTiming fixed{Schedule(conditions, blocks).block_times(0, delay_s), 2, 8};
  Schedule marked(conditions, {});
  RunTiming live{marked.block_times(0, delay_s), 2, 8};
  Baseline<double> first({.uses_blocks = true, .memory_s = 120}, fixed);
  Baseline<double> second({.uses_blocks = true, .memory_s = 120}, live);
  for (int time_s = 0; time_s < 140; time_s += 2) {
    for (const Block& block : blocks) {
      if (block.onset_s > time_s - 2 && block.onset_s <= time_s) marked.mark(1, block.onset_s);
      if (block.end_s > time_s - 2 && block.end_s <= time_s) marked.mark(0, block.end_s);
    }
    live.times = marked.block_times(0, delay_s);
    Eigen::ArrayXd values = Eigen::ArrayXd::Random(2);
    Eigen::ArrayXd same = values;
    CHECK(first.remove_from(values, time_s) == second.remove_from(same, time_s));
    CHECK((values - same).abs().maxCoeff() < 1e-9);
  }
}

TEST_CASE("a forward filter that has settled on its evidence stays where it is") {
  const Eigen::Vector3d bias(0.3, -0.1, 0);
  ForwardFilter fresh(16);
  ForwardFilter settled(16);
  settled.settle_on(bias, 2);
  const Eigen::VectorXd first = settled.next(bias, 2);
  CHECK((fresh.next(bias, 2) - first).norm() > 0.5);
  for (int i = 0; i < 100; ++i) CHECK((settled.next(bias, 2) - first).norm() < 1e-3);
}

TEST_CASE("the graded sharpness puts the median volume at 0.8, and never makes a model surer") {
  const Scores decisions{{2, -2}, {-10, 10}, {4, -4}};
  const Labels labels{0, 1, 0};
  CHECK(to_probabilities(decisions.row(2), graded_sharpness(decisions, labels, 5))[0] ==
        Approx(0.8).margin(1e-4));
  CHECK(graded_sharpness(decisions, labels, 0.01) == 0.01);
}

}  // namespace boldloop::test
