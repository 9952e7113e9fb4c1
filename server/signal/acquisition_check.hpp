#pragma once

#include "signal/model_space.hpp"
#include "signal/status.hpp"

namespace boldloop {

/// Refuses a run whose phase encoding is unlike that of every training run.
std::optional<Refusal> check_phase_encoding(const ModelSpace& space, Acquisition run);

/// A warp undoes the distortion of the scan that it was made from, so from then on only that scan's
/// phase encoding passes.
void expect_phase_encoding(ModelSpace& space, Acquisition scan);

/// What else the operator should know about how the run was measured; empty if nothing.
std::string acquisition_warning(const ModelSpace& space, const Acquisition& run);

}  // namespace boldloop
