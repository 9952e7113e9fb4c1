#pragma once

#include <list>

#include "base/clock.hpp"
#include "scanner/run_sink.hpp"
#include "scanner/series_assembler.hpp"

namespace boldloop {

/// Decides which series is the run, how long to wait for a volume, and when the run is over. Every
/// live route feeds one. It is told the time, so tests need not wait.
class Sequencer {
 public:
  Sequencer(const ExportOptions& options, RunSink& sink, SkipLog& skip)
      : options_(options), sink_(&sink), skip_(&skip) {}

  void add(ScannerFile file, Clock::time_point now);
  /// Acts on what has become overdue. Call it often, when no file waits.
  void advance(Clock::time_point now);
  /// Delivers what is whole, and ends the run.
  void finish();

 private:
  struct Stream {
    SeriesAssembler assembler;
    Clock::time_point last_file;
    Clock::time_point last_position;
    Clock::time_point last_whole;
    std::optional<Clock::time_point> blocked_since;
    /// While it waits for the current run: its whole volumes since that run's last, and how often
    /// the two have taken turns.
    std::size_t lead = 0;
    int turns = 0;
    bool ignored = false;
    bool ended = false;

    [[nodiscard]] Seconds tr() const { return Seconds(assembler.series().repetition_time_s); }
  };

  /// Whether a file begins a new run under the name of one that is over.
  [[nodiscard]] bool starts_again(const Stream& stream, const ScannerFile& file,
                                  Clock::time_point now) const;
  Stream& stream_for(const ScannerFile& file, Clock::time_point now);
  void limit_memory();
  void note_whole_volumes(Stream& stream, std::size_t count, Clock::time_point now);
  void choose_run(Clock::time_point now);
  void deliver();
  void watch_for_gap(Stream& stream, Clock::time_point now);
  void watch_for_silence(Stream& stream, Clock::time_point now);
  void end_run(bool complete);
  void close_run(bool complete);
  void raise(const Stream& stream, const std::string& alarm);
  template <typename Call>
  void tell_sink(Call call);

  ExportOptions options_;
  RunSink* sink_;
  SkipLog* skip_;
  /// Oldest first.
  std::list<Stream> streams_;
  Stream* current_ = nullptr;
  bool started_ = false;
  bool sink_failed_ = false;
  /// The sink has had the run's end already.
  bool released_ = false;
  bool silence_raised_ = false;
};

}  // namespace boldloop
