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
  void alarm(const std::string& text) override;
  void end(bool complete) override;
  [[nodiscard]] Demand demand() const override;
  /// From any thread, when the daemon stops: the session that closes decides how its run ends.
  void leave_run_open() { leaves_run_open_ = true; }

 private:
  /// Null if the series is one that had ended before a crash, and is only being read again.
  std::unique_ptr<RunFeed> feed_for(const v1::RunStart& start, const v1::Volume& first);

  Registry* registry_;
  /// Until its first volume.
  std::optional<v1::RunStart> start_;
  bool is_open_ended_ = false;
  std::unique_ptr<RunFeed> feed_;
  std::atomic<bool> leaves_run_open_ = false;
};

}  // namespace boldloop
