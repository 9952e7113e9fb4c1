#pragma once

#include <string>
#include <vector>

#include "boldloop/v1/display.pb.h"

/// The table that `decode`, `listen` and `inspect` print. Lines come without their newline.
namespace boldloop::cli {

std::string decision_header(const std::vector<std::string>& classes);

std::string decision_row(std::uint32_t run, std::uint32_t volume,
                         const v1::Measurement& measurement, std::size_t class_count);

/// The same for a run as a display is told of it. A study's run has its feedback after the others.
std::string table_header(const v1::RunStarted& run);
std::string table_row(const v1::RunStarted& run, const v1::VolumeUpdate& update);

}  // namespace boldloop::cli
