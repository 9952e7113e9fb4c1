#pragma once

#include <functional>
#include <map>
#include <set>

#include "base/files.hpp"
#include "scanner/intake.hpp"

namespace boldloop {

/// Holds each file of a watched folder back until it is whole, and then hands it to the intake. It
/// looks at it again for a minute, in case it was not.
class FileGate {
 public:
  using SeriesFilter = std::function<bool(const Series&)>;

  /// `wants_old` may be empty, for all.
  FileGate(const ExportOptions& options, Intake& intake, SeriesFilter wants_old)
      : settle_(options.settle_s), intake_(&intake), wants_old_(std::move(wants_old)) {}

  enum class News : std::uint8_t { listed, being_written, finished };

  void notice(const Path& path, News news, Clock::time_point now);
  /// The same for a file from before the watching. It is looked at before any other, and counts
  /// only if `wants_old` says so, or once it changes.
  void take_old(const Path& path, Clock::time_point now);
  /// Looks at the files that are due.
  void examine(Clock::time_point now);

 private:
  /// Sizes and times of a file and its partner.
  using Stamp = std::vector<std::int64_t>;

  struct Candidate {
    Stamp stamp;
    Clock::time_point last_change;
    Clock::time_point next_look;
    Clock::time_point next_read;
    /// Of the file and its partner, those that a writer has open.
    std::set<Path> open;
    bool is_old = false;
    bool closed = false;
    bool done = false;
    /// Whether it passed by settling, and so raised what counts as usual.
    bool taught = false;
    std::string problem;
  };

  /// Returns whether to keep the candidate.
  bool look(const Path& path, Candidate& candidate, Clock::time_point now);
  void read(const Path& path, Candidate& candidate, Clock::time_point now);
  [[nodiscard]] bool may_be_unfilled(const ScannerFile& file, const Candidate& candidate) const;

  Seconds settle_;
  Intake* intake_;
  SeriesFilter wants_old_;
  std::map<Path, Candidate> candidates_;
  /// The longest tail of zeros in each series' files that stayed as they were.
  std::map<std::string, std::size_t> usual_tails_;
};

}  // namespace boldloop
