#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "signal/block_times.hpp"

namespace boldloop {

struct Condition {
  /// The numbers are those of the API's Condition.Role.
  enum class Role : std::uint8_t { rest, regulate, show, task };

  std::string name;
  Role role = Role::rest;
  /// In regulation: places among the plan's signals.
  int signal = 0;
  std::optional<int> control;
  bool down = false;
};

struct Block {
  int condition = 0;
  double onset_s = 0;
  double end_s = 0;
};

/// Which block holds when. It knows nothing of when volumes arrive.
class Schedule {
 public:
  /// The first condition is rest, which holds between the blocks. These are in order and apart.
  Schedule(std::vector<Condition> conditions, std::vector<Block> blocks)
      : conditions_(std::move(conditions)), blocks_(std::move(blocks)) {}

  /// Ends the last block, and starts one without an end.
  void mark(int condition, double onset_s);

  [[nodiscard]] const std::vector<Condition>& conditions() const { return conditions_; }
  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }
  /// The onset is included and the end excluded.
  [[nodiscard]] std::optional<std::size_t> block_at(double time_s) const;
  [[nodiscard]] const Condition& condition_of(std::optional<std::size_t> block) const {
    return conditions_[block ? blocks_[*block].condition : 0];
  }
  [[nodiscard]] const Condition& condition_at(double time_s) const {
    return condition_of(block_at(time_s));
  }
  /// The times of all blocks but those of rest, for a run whose schedule begins `start_s` after its
  /// first volume.
  [[nodiscard]] BlockTimes block_times(double start_s, double delay_s) const;

 private:
  std::vector<Condition> conditions_;
  std::vector<Block> blocks_;
};

}  // namespace boldloop
