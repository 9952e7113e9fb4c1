#pragma once

#include "base/child_process.hpp"
#include "base/files.hpp"

namespace boldloop::cli {

/// The next that a starting daemon prints: for gRPC, and then for HTTP.
std::string address_from(ChildProcess& daemon);

/// Serves a small study with `model` to a simulated person, and prints the dashboard's address.
/// With a terminal it plays the scanner until it is interrupted, and else for one run at `speed`.
void show_study(const Path& folder, const Path& model, double speed);

}  // namespace boldloop::cli
