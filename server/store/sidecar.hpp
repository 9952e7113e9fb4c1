#pragma once

#include <optional>

#include <nlohmann/json_fwd.hpp>

#include "base/files.hpp"
#include "boldloop/v1/study.pb.h"
#include "imaging/acquisition.hpp"
#include "imaging/grid.hpp"

namespace boldloop {

/// What a run's JSON sidecars say, its own before inherited ones. The TR is as written.
Acquisition read_sidecars(const Path& run, const Grid& grid);

/// The BIDS fields that `read_sidecars` reads back.
nlohmann::ordered_json sidecar_of(const Grid& grid, const Acquisition& acquisition);

/// The dataset_description.json of a raw dataset that we write.
nlohmann::ordered_json dataset_description(const std::string& name);

/// Why a run that a study recorded is not to be trained on; empty if it may be.
std::string reason_against_training(const Path& run, bool with_feedback);

/// The settings of the study that recorded a run; nothing if none did.
std::optional<v1::Study> study_that_recorded(const Path& run);

/// Writes one beside `run`. One that another program wrote is left as it is, with a warning.
void write_sidecar(const Path& run, const Grid& grid, const Acquisition& acquisition);

}  // namespace boldloop
