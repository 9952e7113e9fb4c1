#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "boldloop/v1/display.pb.h"
#include "imaging/motion.hpp"

namespace boldloop {

/// fMRIPrep's names, separated by tabs.
inline constexpr const char* kMotionColumns =
    "trans_x\ttrans_y\ttrans_z\trot_x\trot_y\trot_z\tframewise_displacement";

/// A number as all our tables print it: six decimals, or "n/a".
std::string table_cell(std::optional<double> value);

/// For a message's optional field.
inline std::string table_cell(bool is_set, double value) {
  return table_cell(is_set ? std::optional(value) : std::nullopt);
}

/// The cells under kMotionColumns.
std::string motion_cells(const v1::Motion& message);
std::string motion_cells(const std::optional<HeadMotion>& motion,
                         std::optional<double> framewise_displacement_mm);

/// A header, and a row for each volume.
std::string motion_table(std::span<const std::optional<HeadMotion>> motion);

/// Reads such a table, or fMRIPrep's confounds. A row of "n/a" repeats the last.
std::vector<HeadMotion> read_motion_table(const Path& path, std::size_t volume_count);

}  // namespace boldloop
