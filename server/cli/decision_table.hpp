#pragma once

#include <string>
#include <vector>

#include "boldloop/v1/display.pb.h"

/// The table that `decode`, `listen` and `inspect` print. Lines come without their newline.
namespace boldloop::cli {

std::string decision_header(const std::vector<std::string>& classes);

std::string decision_row(std::uint32_t run, std::uint32_t volume,
                         const v1::Measurement& measurement, std::size_t class_count);

/// A study's run has these after the others, as far as a display may know them.
std::string feedback_header(const v1::RunStarted& run);
std::string feedback_cells(const v1::RunStarted& run, const v1::VolumeUpdate& update);

}  // namespace boldloop::cli
