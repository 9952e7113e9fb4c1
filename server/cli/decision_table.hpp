#pragma once

#include <string>
#include <vector>

#include "boldloop/v1/display.pb.h"

/// The table that `decode`, `listen` and `inspect` print. Lines come without their newline.
namespace boldloop::cli {

std::string decision_header(const std::vector<std::string>& classes);

std::string decision_row(std::uint32_t run, std::uint32_t volume,
                         const v1::Measurement& measurement, std::size_t class_count);

/// "warming_up" for STATUS_WARMING_UP.
std::string status_word(v1::Status status);
/// "running" until it has one.
std::string outcome_word(v1::RunOutcome outcome);

}  // namespace boldloop::cli
