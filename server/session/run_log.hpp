#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <string>

#include "base/clock.hpp"
#include "boldloop/v1/display.pb.h"
#include "boldloop/v1/operator.pb.h"
#include "boldloop/v1/scanner.pb.h"
#include "scanner/volume_source.hpp"

namespace boldloop {

/// All that a run has published. The session writes it and never waits for a reader; displays and
/// senders read it from any point, at their own pace. Safe from any thread.
class RunLog {
 public:
  RunLog(v1::RunStarted started, RunInfo info);

  [[nodiscard]] const v1::RunStarted& started() const { return started_; }
  [[nodiscard]] const RunInfo& info() const { return info_; }
  [[nodiscard]] v1::RunStatus status() const;
  [[nodiscard]] bool has_ended() const;

  /// Updates must be numbered 0, 1, 2 and so on.
  void publish(const v1::VolumeUpdate& update);
  void set_alignment(const v1::Alignment& alignment);
  /// Returns false if it repeats one, or the run has too many.
  bool add_alarm(const std::string& text);
  v1::RunEnded end(v1::RunOutcome outcome);
  /// The update for `volume`, or the end of the run if there will be none. Nothing at the deadline.
  [[nodiscard]] std::optional<v1::DisplayMessage> wait_for(std::uint32_t volume,
                                                           Clock::time_point deadline) const;

  /// What an acknowledgement would say if all that is published were on disk.
  [[nodiscard]] v1::Acknowledgement draft_acknowledgement() const;
  void acknowledge(v1::Acknowledgement acknowledgement);
  /// The latest, if its serial number is past `seen`, which is then updated.
  std::optional<v1::Acknowledgement> wait_for_acknowledgement(std::uint64_t& seen,
                                                              Clock::time_point deadline) const;

  /// Throws a Conflict if the run's first volume comes again with other voxels, which means that a
  /// new run has taken an old id and would be dropped as a repeat.
  void check_repeat(const v1::Volume& volume);
  void attach_sender();
  void detach_sender();
  /// Nothing while a sender is connected.
  [[nodiscard]] std::optional<Seconds> time_without_sender() const;

 private:
  v1::RunStarted started_;
  RunInfo info_;

  mutable std::mutex mutex_;
  mutable std::condition_variable published_;
  mutable std::condition_variable acknowledged_;
  /// Serialised, which takes a quarter of the memory.
  std::deque<std::string> updates_;
  v1::RunStatus status_;
  v1::Acknowledgement acknowledgement_;
  std::uint64_t acknowledgement_serial_ = 1;
  std::optional<std::pair<std::uint32_t, std::size_t>> first_number_and_hash_;
  int senders_ = 0;
  Clock::time_point sender_left_ = Clock::now();
};

}  // namespace boldloop
