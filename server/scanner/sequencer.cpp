#include "scanner/sequencer.hpp"

#include <algorithm>
#include <utility>

#include "base/hash.hpp"

namespace boldloop {
namespace {

constexpr std::size_t kRememberedSeries = 32;
constexpr std::size_t kMostHeldBytes = kMaxScannerFileBytes;
/// A waiting series takes over with this many volumes in a row, and is a copy after as many turns.
constexpr int kPatience = 3;
/// A series that starts again this long after its end is being replayed, not repeated.
constexpr Seconds kReplayAfter{5};

constexpr Seconds kLongPause{8};

Seconds silence_for_alarm(Seconds tr) { return std::max(3 * tr, Seconds(2)); }

bool was_scanned_before(const Series& a, const Series& b) {
  return a.study == b.study && a.number > 0 && a.number < b.number;
}

std::string reason_to_ignore(const Series& series, const ExportOptions& options) {
  if (!series.doubt.empty() && !options.any_series) return series.doubt + " (see --any-series).";
  if (!RunInfo::is_plausible_tr(series.repetition_time_s))
    return "its files give no usable TR. Give it with --tr.";
  return {};
}

}  // namespace

template <typename Call>
void Sequencer::tell_sink(Call call) {
  try {
    if (!sink_failed_ && !released_) call();
  } catch (const std::exception& error) {
    sink_failed_ = true;
    log::error("{}: the rest of this run is not decoded: {}", current_->assembler.series().name(),
               error.what());
  }
}

bool Sequencer::starts_again(const Stream& stream, const ScannerFile& file,
                             Clock::time_point now) const {
  const SeriesAssembler& assembler = stream.assembler;
  if (file.slices.empty() || assembler.volume_count_of(file.slices.front()) > 1) return false;
  const Seconds silence = now - stream.last_file;
  if (stream.ended && silence > kReplayAfter) return true;
  if (&stream == current_ && started_ && (released_ || sink_->demand() == RunSink::Demand::ended))
    return true;
  return assembler.next_number() > 1 && assembler.contradicts(file.slices.front()) &&
         (stream.ended || silence > silence_for_alarm(stream.tr()));
}

Sequencer::Stream& Sequencer::stream_for(const ScannerFile& file, Clock::time_point now) {
  const auto known = std::ranges::find(streams_, file.series.key, [](const Stream& stream) {
    return stream.assembler.series().key;
  });
  if (known != streams_.end()) {
    if (!starts_again(*known, file, now)) return *known;
    if (&*known == current_) end_run(false);
    streams_.erase(known);
  }
  if (streams_.size() >= kRememberedSeries) {
    streams_.erase(&streams_.front() == current_ ? std::next(streams_.begin()) : streams_.begin());
  }
  Stream& stream =
      streams_.emplace_back(Stream{.assembler = {file.series, options_, *skip_}, .last_file = now});
  const std::string reason = reason_to_ignore(stream.assembler.series(), options_);
  stream.ignored = !reason.empty();
  if (stream.ignored) (*skip_)(fmt::format("{}: {}", file.series.name(), reason));
  return stream;
}

void Sequencer::limit_memory() {
  const auto held_bytes = [](const Stream& stream) { return stream.assembler.held_bytes(); };
  std::size_t total = 0;
  for (Stream& stream : streams_) {
    if (stream.ignored) stream.assembler.drop_all();
    total += held_bytes(stream);
  }
  if (total <= kMostHeldBytes) return;
  Stream& largest = *std::ranges::max_element(streams_, {}, held_bytes);
  largest.ignored = true;
  raise(largest, "a gigabyte of slices has not made a volume; the rest of this series is ignored.");
}

void Sequencer::add(ScannerFile file, Clock::time_point now) {
  Stream& stream = stream_for(file, now);
  SeriesAssembler& assembler = stream.assembler;
  limit_memory();
  if (stream.ignored) return;
  const std::size_t positions = assembler.positions_seen();
  const std::size_t whole = assembler.whole_volumes();
  if (assembler.add(std::move(file))) stream.last_file = now;
  if (assembler.positions_seen() != positions) stream.last_position = now;
  for (const std::string& alarm : assembler.take_alarms()) raise(stream, alarm);
  note_whole_volumes(stream, assembler.whole_volumes() - whole, now);
}

void Sequencer::note_whole_volumes(Stream& stream, std::size_t count, Clock::time_point now) {
  if (count == 0) return;
  stream.last_whole = now;
  stream.ended = false;
  if (&stream != current_) stream.lead += count;
  for (Stream& other : streams_) {
    if (&stream != current_ || other.ignored || std::exchange(other.lead, 0) == 0) continue;
    // A late tail of the last run has other numbers than the next run's start; a copy has the same.
    const bool copy = ++other.turns >= kPatience && other.assembler.whole_volumes() + kPatience >=
                                                        stream.assembler.whole_volumes();
    if (!copy && !was_scanned_before(other.assembler.series(), stream.assembler.series())) continue;
    other.ignored = true;
    (*skip_)(fmt::format("{}: it arrives during {}, which is the run.",
                         other.assembler.series().name(), stream.assembler.series().name()));
  }
  choose_run(now);
}

void Sequencer::choose_run(Clock::time_point now) {
  deliver();
  for (Stream& stream : streams_) {
    if (&stream == current_ || stream.ignored || stream.ended ||
        stream.assembler.whole_volumes() == 0)
      continue;
    if (current_ != nullptr) {
      const bool leads =
          stream.lead >= kPatience &&
          !was_scanned_before(stream.assembler.series(), current_->assembler.series());
      if (!leads && now - current_->last_file < silence_for_alarm(current_->tr())) continue;
      Stream& displaced = *current_;
      end_run(displaced.assembler.series().planned_volumes == 0);
      log::info("{} has taken over from {}, whose further files are ignored",
                stream.assembler.series().name(), displaced.assembler.series().name());
      displaced.ignored = true;  // Its stragglers must not take the run back.
    }
    current_ = &stream;
    stream.lead = 0;
    deliver();
  }
}

void Sequencer::deliver() {
  if (current_ == nullptr) return;
  SeriesAssembler& assembler = current_->assembler;
  while (auto volume = assembler.pop()) {
    if (!std::exchange(started_, true)) {
      log::info("{} is the run", assembler.series().name());
      const std::string id = assembler.series().run_prefix() + random_suffix();
      RunInfo info = assembler.info();
      info.is_open_ended = assembler.series().planned_volumes == 0;
      tell_sink([&] { sink_->start(id, info); });
    }
    tell_sink([&] { sink_->volume(std::move(*volume)); });
    current_->blocked_since.reset();
    silence_raised_ = false;
  }
  if (started_ && assembler.next_number() == assembler.series().planned_volumes &&
      !assembler.is_blocked()) {
    close_run(true);
  }
}

void Sequencer::watch_for_gap(Stream& stream, Clock::time_point now) {
  if (!stream.assembler.is_blocked()) return;
  const auto since = stream.blocked_since.value_or(now);
  stream.blocked_since = since;
  // In a burst the missing volume is probably still on its way.
  if (now - since < std::max(stream.tr(), Seconds(options_.settle_s)) ||
      now - stream.last_whole < stream.tr() / 2)
    return;
  stream.assembler.skip_to_whole_volume();
  deliver();
}

void Sequencer::watch_for_silence(Stream& stream, Clock::time_point now) {
  const Seconds silence = now - stream.last_file;
  const std::uint32_t planned = stream.assembler.series().planned_volumes;
  if (silence <= silence_for_alarm(stream.tr())) return;
  if (started_ && !released_ && sink_->demand() != RunSink::Demand::more) {
    // It stays the current one, so that its stragglers cannot pass for the next run.
    tell_sink([&] { sink_->end(true); });
    released_ = true;
  }
  if (!released_ && !std::exchange(silence_raised_, true)) {
    raise(stream,
          fmt::format("the export stopped after {} volumes{}. If the scan is over, `session "
                      "stop` ends the run; if not, check the scanner and the share.",
                      stream.assembler.next_number(),
                      planned > 0 ? fmt::format(" of {}", planned) : ""));
  }
  if (silence > std::max(Seconds(options_.timeout_s), 5 * stream.tr())) end_run(planned == 0);
}

void Sequencer::advance(Clock::time_point now) {
  for (Stream& stream : streams_) {
    SeriesAssembler& assembler = stream.assembler;
    if (stream.ignored || now - stream.last_position < stream.tr() / 2 ||
        !assembler.can_learn_slice_count(now - stream.last_file > kLongPause))
      continue;
    assembler.learn_slice_count();
    note_whole_volumes(stream, assembler.whole_volumes(), now);
  }
  choose_run(now);
  if (current_ != nullptr) watch_for_gap(*current_, now);
  if (current_ != nullptr) watch_for_silence(*current_, now);
}

void Sequencer::end_run(bool complete) {
  while (current_ != nullptr && current_->assembler.is_blocked()) {
    current_->assembler.skip_to_whole_volume();
    deliver();
  }
  if (current_ != nullptr) close_run(complete);
}

void Sequencer::close_run(bool complete) {
  current_->assembler.drop_incomplete();
  if (started_) tell_sink([&] { sink_->end(complete); });
  current_->ended = true;
  current_->blocked_since.reset();
  current_ = nullptr;
  started_ = sink_failed_ = released_ = silence_raised_ = false;
}

void Sequencer::finish() { end_run(false); }

void Sequencer::raise(const Stream& stream, const std::string& alarm) {
  if (&stream == current_ && started_ && !sink_failed_ && !released_) {
    tell_sink([&] { sink_->alarm(alarm); });
  } else {
    log::alarm({.run = stream.assembler.series().name()}, "{}", alarm);
  }
}

}  // namespace boldloop
