#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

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
  /// The response to a block has mostly passed this long after its end.
  static constexpr double kResponseS = 8;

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
  /// Whether a volume that starts then lies in rest, past the response to any regulation or task.
  [[nodiscard]] bool is_rest(double time_s) const;

 private:
  /// How many blocks have begun.
  [[nodiscard]] std::size_t begun_by(double time_s) const;

  std::vector<Condition> conditions_;
  std::vector<Block> blocks_;
};

}  // namespace boldloop
