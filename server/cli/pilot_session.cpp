#include "cli/pilot_session.hpp"

#include <algorithm>
#include <map>

#include "base/log.hpp"
#include "base/text.hpp"
#include "cli/shared_options.hpp"
#include "store/bids.hpp"
#include "store/study/names.hpp"
#include "study/model_verdict.hpp"

namespace boldloop::cli {
namespace {

/// The files that the options give in place of the study file's, by source.
std::map<std::string, Path> replacements(const v1::Study& study, const PilotOptions& options) {
  std::map<std::string, Path> files;
  for (const std::string& typed : options.sources) {
    const std::size_t equals = typed.find('=');
    const v1::Source* const source = find_named(study.sources(), typed.substr(0, equals));
    if (source == nullptr || equals == std::string::npos) {
      throw Error("--use {}: give NAME=FILE, where NAME is one of {}.", typed,
                  listed(names_of(study.sources())));
    }
    files[source->name()] = typed.substr(equals + 1);
  }
  if (options.model.empty()) return files;
  const auto first = std::ranges::find(study.sources(), false, &v1::Source::is_region);
  if (first == study.sources().end())
    throw Error("{}: the study has no model that it could stand for. Leave it out.",
                options.model.string());
  files[first->name()] = options.model;
  return files;
}

SourceFiles files_of(const StudyFile& study, const v1::Source& source, const PilotOptions& options,
                     const Path& first_run) {
  const auto given = replacements(study.settings, options);
  if (const auto own = given.find(source.name()); own != given.end())
    return {own->second, first_run};
  const std::string participant = options.participant.empty()
                                      ? bids_entities(first_run)["sub"]
                                      : participant_label(options.participant);
  const SourceFiles& typed = study.files.at(source.name());
  const SourceFiles files = typed.of(participant);
  if (typed.file.empty())
    throw Error("the study file names no file for '{0}'. Give one with --use {0}=FILE.",
                source.name());
  if (participant.empty() && (typed.file != files.file || typed.reference != files.reference))
    throw Error("each participant has their own '{}'. Say whose with --participant.",
                source.name());
  return files;
}

void check_timing(const v1::Study& study, const RecordedRun& run) {
  const double tr_s = run.info.acquisition.repetition_time_s;
  if (is_tr_of(study, tr_s)) return;
  throw Error(
      "{}: its TR is {:g} s, but the study's is {:g} s. Correct the study file, or give --tr.",
      run.path.string(), tr_s, study.repetition_time_s());
}

}  // namespace

PilotSession::PilotSession(const PilotOptions& options, const std::vector<RecordedRun>& runs)
    : file_(open_study_file(options.study)) {
  const v1::Protocol& protocol = named_protocol(study(), options.protocol);
  run_.plan.mutable_identity()->set_protocol(protocol.name());
  run_.plan.mutable_identity()->set_kind(protocol.kind());
  for (const RecordedRun& run : runs) {
    check_timing(study(), run);
    if (run.volume_count < protocol.volumes())
      log::warning("{}: it has {} of the protocol's {} volumes.", run.name, run.volume_count,
                   protocol.volumes());
  }
  if (protocol.by_markers()) {
    events_ = read_run_events(runs, {.events_files = options.events}).of_run;
  } else if (!options.events.empty()) {
    throw Error("--events is for a protocol with markers, and '{}' has its own schedule.",
                protocol.name());
  }
  if (!has_signals(protocol.kind())) return;

  for (const v1::Source* source : sources_of_signals(study())) {
    const auto file = std::make_shared<ModelFile>(
        read_source(*source, files_of(file_, *source, options, runs.front().path)));
    check_source(study(), *source, *file);
    if (const std::string advice = advice_on(study(), *file); !advice.empty())
      log::warning("'{}': {}", source->name(), advice);
    run_.plan.add_sources()->set_name(source->name());
    run_.models.push_back(file);
  }
  for (const v1::Signal& signal : study().signals()) *run_.plan.add_ranges() = signal.range();
}

PreparedRun PilotSession::next_run(const std::vector<Range>& ranges) const {
  PreparedRun run = run_;
  for (int i = 0; i < std::ssize(ranges); ++i) {
    run.plan.mutable_ranges(i)->set_low(ranges[i].low);
    run.plan.mutable_ranges(i)->set_high(ranges[i].high);
  }
  return run;
}

std::vector<v1::Block> PilotSession::markers(std::size_t run) const {
  if (events_.empty()) return {};
  std::vector<v1::Block> markers;
  const auto mark = [&](const std::string& condition, double onset_s) {
    markers.emplace_back().set_condition(condition);
    markers.back().set_onset_s(onset_s);
  };
  std::vector<Event> events = events_[run];
  // Reading the file has warned of events without times.
  std::erase_if(events, [](const Event& event) { return !event.onset_s || !event.duration_s; });
  std::erase_if(events, [](const Event& event) {
    if (event.label && event.duration_s > 0) return false;
    log::warning("the event on line {} lacks a condition or lasts 0 s, so it is rest.", event.line);
    return true;
  });
  if (events.empty())
    throw Error(
        "no event has an onset, a duration and a condition, so all of the run would be rest.");
  std::ranges::stable_sort(events, {}, &Event::onset_s);
  for (const Event& event : events) {
    const double onset_s =
        event.onset_s.value_or(0) - study().dummy_volumes() * study().repetition_time_s();
    const double end_s = onset_s + event.duration_s.value_or(0);
    if (!markers.empty() && markers.back().onset_s() > end_s) {
      throw Error("the event at {:g} s lies within another, but blocks cannot overlap. Remove one.",
                  event.onset_s.value_or(0));
    }
    // The rest after a block is marked only if there is a gap.
    if (!markers.empty() && markers.back().onset_s() >= onset_s) markers.pop_back();
    mark(event.label.value_or(""), onset_s);
    mark("rest", end_s);
  }
  return markers;
}

}  // namespace boldloop::cli
