#pragma once

#include "cli/shared_options.hpp"
#include "offline/person_files.hpp"

namespace boldloop::cli {

/// What `adapt` and `normalise` take about one head.
struct PersonArguments {
  Path scan;
  RunOptions reading;
  PersonFiles files;
  Path picture;
  bool force = false;

  void declare(Command command);
  /// Also checks that the picture can be written. `grid` is the template's.
  [[nodiscard]] Person load(const Grid& grid) const;
  /// What to check if the scan does not fit.
  [[nodiscard]] std::string remedy() const;
  /// If one is asked for.
  void write_picture(const Brain& standard, const Person& person, const Warp& warp) const;
};

}  // namespace boldloop::cli
