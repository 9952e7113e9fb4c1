#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"

namespace boldloop {

/// The key-value pairs of a BIDS file name: {sub: 1, task: faces} for sub-1_task-faces_bold.nii.
std::map<std::string, std::string> bids_entities(const Path& file);

/// "01" for "sub-01", "SUB-01" or "01".
std::string without_sub(std::string_view participant);

/// Whether it is 1 to 40 ASCII letters and digits.
bool is_bids_label(const std::string& text);

/// X_events.tsv for X_bold.nii or the folder X, whether or not it exists.
Path own_events_file(const Path& run);

/// Its own, or else the nearest inherited one, or else the same as .csv.
std::optional<Path> find_events_file(const Path& run);

/// X.json for X.nii.gz, whether or not it exists.
Path own_sidecar(const Path& run);

/// The JSON sidecars of a run: its own, then inherited ones, nearest first.
std::vector<Path> find_sidecars(const Path& run);

}  // namespace boldloop
