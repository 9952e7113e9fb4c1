#pragma once

#include <thread>

#include "base/bounded_queue.hpp"
#include "scanner/sequencer.hpp"

namespace boldloop {

/// Where all routes meet: any thread adds files, and the intake's own thread runs the Sequencer.
class Intake {
 public:
  /// `sink` must outlive it.
  Intake(const ExportOptions& options, RunSink& sink);
  /// Handles what is queued, and aborts an unfinished run.
  ~Intake() { queue_.close(); }
  Intake(const Intake&) = delete;
  Intake& operator=(const Intake&) = delete;

  /// Waits while the queue is full.
  void add(ScannerFile file);
  void skip(const std::string& reason) { skip_(reason); }

 private:
  SkipLog skip_;
  Sequencer sequencer_;
  BoundedQueue<ScannerFile> queue_;
  std::jthread thread_;
};

}  // namespace boldloop
