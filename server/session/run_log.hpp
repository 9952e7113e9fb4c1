#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "boldloop/v1/operator.pb.h"
#include "boldloop/v1/scanner.pb.h"
#include "scanner/volume_source.hpp"
#include "session/run_clock.hpp"

namespace boldloop {

/// All that a run has published. The session writes it and never waits for a reader; displays and
/// senders read it from any point, at their own pace. What leaves it is blinded if the run is. Safe
/// from any thread.
class RunLog {
 public:
  /// How far a display has read.
  struct Position {
    std::uint32_t volume = 0;
    /// At first, the cue that holds then.
    std::optional<std::size_t> cue;
  };

  enum class Viewer : std::uint8_t { display, operator_console };
  struct Published {
    v1::VolumeUpdate update;
    double age_s = 0;
  };

  /// What displays have reported.
  struct Reports {
    bool has_trigger = false;
    std::size_t markers = 0;
  };

  /// `identity` is empty outside a study.
  RunLog(v1::RunStarted started, const v1::RunIdentity& identity);

  [[nodiscard]] const v1::RunStarted& started() const { return started_; }
  /// A run that the operator starts exists before its scan, whose sender has an id of its own.
  void attach_scan(const std::string& sender_run, RunInfo info);
  [[nodiscard]] bool awaits_scan() const;
  /// Empty before the scan.
  [[nodiscard]] v1::RunKey sender_key() const;
  /// By either id.
  [[nodiscard]] bool is_named(const std::string& run) const;
  /// Once the scan is attached.
  [[nodiscard]] const RunInfo& info() const { return info_; }
  [[nodiscard]] v1::RunStatus status() const;
  [[nodiscard]] bool has_ended() const;
  /// Whether its protocol has a length, and it has reached that.
  [[nodiscard]] bool is_whole() const;
  /// Whether neither the scanner's export nor a protocol gives its length.
  [[nodiscard]] bool is_open_ended() const {
    return is_export_open_ended_ && started_.protocol().volumes() == 0;
  }
  void note_open_ended_export() { is_export_open_ended_ = true; }

  /// Updates must be numbered 0, 1, 2 and so on.
  void publish(const v1::VolumeUpdate& update, bool is_restored);
  /// How many were published before the daemon restarted.
  [[nodiscard]] std::uint32_t restored_volumes() const { return restored_volumes_; }
  void set_alignment(const v1::Alignment& alignment);
  /// Returns false if it repeats one, or the run has too many.
  bool add_alarm(const std::string& text);
  void set_aside(const std::string& reason);
  v1::RunEnded end(v1::RunOutcome outcome);
  /// The next cue or update, or the end of the run if there will be none. Nothing at the deadline.
  [[nodiscard]] std::optional<v1::DisplayMessage> wait_for(Position& position,
                                                           Clock::time_point deadline) const;

  /// From `first` on, and at most `count`.
  [[nodiscard]] std::vector<Published> updates(std::size_t first, std::size_t count,
                                               Viewer viewer) const;
  /// The latest update that had a feedback value, as a display sees it.
  [[nodiscard]] std::optional<Published> last_value() const;
  [[nodiscard]] std::optional<v1::Cue> current_cue() const;
  [[nodiscard]] std::vector<v1::Block> markers() const;
  /// Since that volume's update; by default the latest's. Nothing if there is none.
  [[nodiscard]] std::optional<double> age_s(std::optional<std::uint32_t> volume = {}) const;

  /// Starts its clock. Returns false if it has started already.
  bool trigger(double age_s);
  /// After a restart: how long ago the trigger was.
  void correct_clock(double age_s);
  [[nodiscard]] std::optional<double> since_trigger_s() const;

  /// Returns its place among the markers, and whether it is new. Throws if it comes before one.
  std::pair<std::size_t, bool> add_marker(const v1::Block& marker, bool is_timed);
  /// So much more of these is on disk.
  void note_recorded(Reports reports);
  [[nodiscard]] Reports recorded() const;
  /// Returns false if a display has acknowledged that volume already.
  bool add_shown(std::uint32_t volume);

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
  /// Nothing while a sender is connected, or before the scan.
  [[nodiscard]] std::optional<Seconds> time_without_sender() const;
  /// What a sender needs to take it up again.
  [[nodiscard]] v1::UnfinishedRun as_unfinished() const;

 private:
  /// Serialised, which takes a quarter of the memory; and when it was published.
  using Stored = std::pair<std::string, Clock::time_point>;

  [[nodiscard]] Published view_of(const Stored& stored, Viewer viewer) const;
  v1::RunStarted started_;
  RunInfo info_;

  mutable std::mutex mutex_;
  mutable std::condition_variable published_;
  mutable std::condition_variable acknowledged_;
  std::deque<Stored> updates_;
  v1::RunStatus status_;
  std::atomic<std::uint32_t> restored_volumes_ = 0;
  std::atomic<bool> is_export_open_ended_ = false;
  RunClock clock_;
  std::optional<std::uint32_t> last_value_;
  std::vector<v1::Block> markers_;
  Reports recorded_;
  std::set<std::uint32_t> shown_;
  /// Its key is the sender's, and empty before the scan.
  v1::Acknowledgement acknowledgement_;
  std::uint64_t acknowledgement_serial_ = 1;
  std::optional<std::pair<std::uint32_t, std::size_t>> first_number_and_hash_;
  std::int64_t first_sent_unix_ns_ = 0;
  int senders_ = 0;
  Clock::time_point sender_left_;
};

}  // namespace boldloop
