#pragma once

#include "scanner/run_sink.hpp"
#include "session/registry.hpp"

namespace boldloop {

/// Takes runs that the daemon assembled itself into its sessions, by the same door as gRPC.
class RegistrySink : public RunSink {
 public:
  explicit RegistrySink(Registry& registry) : registry_(&registry) {}

  void start(const std::string& run_id, const RunInfo& info) override;
  void volume(NumberedVolume volume) override;
  void alarm(const std::string& text) override { feed_->raise_alarm(text); }
  void end(bool complete) override;

 private:
  Registry* registry_;
  std::unique_ptr<RunFeed> feed_;
  /// Until its first volume, if the run has joined one that a crash interrupted: its own start.
  std::optional<v1::RunStart> own_start_;
};

}  // namespace boldloop
