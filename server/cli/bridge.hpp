#pragma once

#include "base/files.hpp"
#include "boldloop/client/endpoint.hpp"
#include "scanner/export_options.hpp"

namespace boldloop::cli {

/// Streams each run that appears under `folder` to the daemon, until the program is asked to stop.
/// It takes up a run again that its own crash, or a long outage of the daemon, interrupted.
void follow_export(const Path& folder, const ExportOptions& options,
                   const client::Endpoint& endpoint, const std::string& session);

}  // namespace boldloop::cli
