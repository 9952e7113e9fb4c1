#pragma once

#include <memory>

#include "boldloop/client/endpoint.hpp"
#include "boldloop/v1/scanner.pb.h"

namespace boldloop::client {

/// The scanner's side of one run. It keeps each message until the daemon has it on disk, and after
/// a broken connection it reconnects and resends. Use it from one thread. Calls throw Error.
class RunSender {
 public:
  RunSender(const Endpoint& endpoint, v1::RunStart start);
  /// Without `finish`, the run stays open for another sender until the daemon's timeout.
  ~RunSender();
  RunSender(const RunSender&) = delete;
  RunSender& operator=(const RunSender&) = delete;

  /// Does not wait for an acknowledgement. Stamps `sent_unix_ns` unless it is set.
  void send(v1::Volume volume);
  /// Says that no volume below `next_volume` is still to come.
  void skip_to(std::uint32_t next_volume);
  /// Tells the operator, and the journal, of trouble with the export.
  void raise_alarm(const std::string& text);
  /// Waits until the whole run is decoded and on disk, and returns the last acknowledgement.
  v1::Acknowledgement finish(v1::RunOutcome outcome = v1::RUN_OUTCOME_COMPLETE);
  /// The latest acknowledgement so far.
  [[nodiscard]] v1::Acknowledgement acknowledged() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// For a sender that was restarted: a RunSender with the key of one of these goes on with it.
v1::ListUnfinishedRunsResponse list_unfinished_runs(const Endpoint& endpoint);

}  // namespace boldloop::client
