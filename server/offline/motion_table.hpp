#pragma once

#include <optional>
#include <span>
#include <string>

#include "imaging/motion.hpp"

namespace boldloop {

/// fMRIPrep's names, separated by tabs.
inline constexpr const char* kMotionColumns =
    "trans_x\ttrans_y\ttrans_z\trot_x\trot_y\trot_z\tframewise_displacement";

/// A number as all our tables print it: six decimals, or "n/a".
std::string table_cell(std::optional<double> value);

/// The cells under kMotionColumns.
std::string motion_cells(const std::optional<HeadMotion>& motion,
                         std::optional<double> framewise_displacement_mm);

/// A header, and a row for each volume.
std::string motion_table(std::span<const std::optional<HeadMotion>> motion);

}  // namespace boldloop
