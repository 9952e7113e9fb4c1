#include "session/operator_actions.hpp"

#include "base/conflict.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "session/description.hpp"
#include "session/localiser_score.hpp"
#include "session/replay.hpp"
#include "store/study/names.hpp"

namespace boldloop::actions {
namespace {

std::shared_ptr<RunLog> latest_run(const Session& session) {
  if (auto run = session.last_run()) return run;
  throw Conflict("session {} has had no run. Start one with `session start`.", session.id());
}

void set_aside(Session& session, const std::shared_ptr<RunLog>& run, const std::string& reason) {
  check_reason(reason);
  if (!session.is_open())
    throw Conflict("session {} is closed, and its runs stay as they are.", session.id());
  if (!run->status().set_aside().empty()) return;
  session.command(run, set_aside_record(*run, reason));
}

void stop(Session& session, const std::shared_ptr<RunLog>& run) {
  v1::JournalRecord record;
  record.mutable_run_ended()->set_outcome(v1::RUN_OUTCOME_COMPLETE);
  session.command(run, std::move(record));
}

/// A watched folder cannot tell that a run is over until it has been silent for a while.
void stop_if_whole(Session& session) {
  if (const auto run = session.current_run(); run && run->is_whole()) stop(session, run);
}

std::vector<Path> exported_runs(Session& session) {
  Archiver& archiver = session.archiver();
  session.require_journal();
  return archiver.exported_runs();
}

/// For a call whose answer would pass for the whole session.
void require_whole_record(const Session& session) {
  const std::string failure = session.status().journal_failure();
  if (failure.empty()) return;
  throw Conflict("session {} is recorded only in part: {} Close it, and give its folder, {}.",
                 session.id(), failure, session.folder().string());
}

Trainer& trainer_with_runs(Session& session) {
  Trainer& trainer = session.trainer();
  stop_if_whole(session);
  if (const auto run = session.current_run();
      run && run->age_s() && run->started().protocol().kind() == v1::Protocol::KIND_LOCALISER) {
    throw Conflict(
        "run {}, a localiser, has not ended, and would be left out. Wait for it, or use `session "
        "stop`.",
        run->started().ordinal());
  }
  exported_runs(session);
  return trainer;
}

v1::RunStatus plan_run(Registry& registry, Session& session, const std::string& protocol,
                       const std::string& override_reason) {
  const v1::Protocol* const known = find_named(session.opened().settings().protocols(), protocol);
  const bool reads_sources = known != nullptr && has_signals(known->kind());
  std::vector<std::string> notes;
  if (reads_sources && !session.current_run()) {
    for (const v1::Source* source : session.visit().needed_sources()) {
      if (const std::string note = score_on_localisers(session, *source); !note.empty())
        notes.push_back(fmt::format("'{}': {}", source->name(), note));
    }
  }
  v1::RunStatus run = registry.plan_run(session, protocol, override_reason)->status();
  if (!reads_sources) return run;
  std::ranges::move(session.visit().advice(), std::back_inserter(notes));
  for (const std::string& advice : notes) {
    log::warning({.session = session.id()}, "{}", advice);
    run.add_advice(advice);
  }
  return run;
}

}  // namespace

v1::ListSessionsResponse list_sessions(Registry& registry,
                                       const v1::ListSessionsRequest& /*request*/) {
  v1::ListSessionsResponse response;
  response.set_settings_hash(settings_hash(describe(registry.settings())));
  if (const Path& watched = registry.site().watch; !watched.empty())
    response.set_watched_folder(std::filesystem::absolute(watched));
  for (const auto& open : registry.open_sessions()) *response.add_sessions() = open->status();
  return response;
}

v1::AllowOtherHeadResponse allow_other_head(Registry& registry,
                                            const v1::AllowOtherHeadRequest& request) {
  const auto session = registry.session(request.session());
  check_reason(request.reason());
  const auto is_other_head = [](const v1::Alignment& alignment) {
    return alignment.refusal().cause() == v1::Refusal::CAUSE_OTHER_HEAD;
  };
  bool refused = false;
  const v1::SessionStatus now = session->status();
  for (const v1::RunStatus& run : now.runs()) {
    if (run.has_alignment())
      refused =
          is_other_head(run.alignment()) || std::ranges::any_of(run.alignments(), is_other_head);
  }
  if (!refused)
    throw Conflict("session {} has not refused a head as someone else's; nothing to allow.",
                   session->id());
  v1::JournalRecord record;
  *record.mutable_allow_other_head() = request;
  session->submit(nullptr, std::move(record));
  return {};
}

v1::AllowPhaseEncodingResponse allow_phase_encoding(Registry& registry,
                                                    const v1::AllowPhaseEncodingRequest& request) {
  const auto session = registry.session(request.session());
  check_reason(request.reason());
  const auto was_refused = [](const v1::RunStatus& run) {
    return run.refusal().cause() == v1::Refusal::CAUSE_PHASE_ENCODING;
  };
  if (const v1::SessionStatus now = session->status();
      std::ranges::none_of(now.runs(), was_refused)) {
    throw Conflict("session {} has not refused a phase encoding; nothing to allow.", session->id());
  }
  v1::JournalRecord record;
  *record.mutable_allow_phase_encoding() = request;
  session->submit(nullptr, std::move(record));
  return {};
}

v1::CloseSessionResponse close_session(Registry& registry, const v1::CloseSessionRequest& request) {
  const auto session = registry.session(request.session());
  Visit* const visit =
      session->is_open() && !session->opened().participant().empty() ? &session->visit() : nullptr;
  const auto run = session->current_run();
  if (run && run->is_open_ended()) stop(*session, run);
  session->close();
  if (visit != nullptr) visit->close();
  v1::CloseSessionResponse response;
  if (run) *response.mutable_run() = run->status();
  return response;
}

v1::ReplaySessionResponse replay_session(Registry& registry,
                                         const v1::ReplaySessionRequest& request) {
  const auto session = registry.session(request.session());
  session->require_journal();
  require_whole_record(*session);
  return at_low_priority([&] { return boldloop::replay_session(session->folder()); });
}

v1::SessionStatus open_session(Registry& registry, const v1::OpenSessionRequest& request) {
  const auto session = registry.open_visit(request.participant(), request.visit());
  session->await_journal();
  return session->status();
}

v1::RunStatus start_run(Registry& registry, const v1::StartRunRequest& request) {
  const auto session = registry.session(request.session());
  stop_if_whole(*session);
  return plan_run(registry, *session, request.protocol(), request.override_reason());
}

v1::RunStatus stop_run(Registry& registry, const v1::StopRunRequest& request) {
  const auto session = registry.session(request.session());
  const auto run =
      request.ordinal() == 0 ? latest_run(*session) : session->find_run(request.ordinal());
  if (!run) throw Conflict("session {} has no run {}.", session->id(), request.ordinal());
  if (request.abort_reason().empty()) {
    stop(*session, run);
  } else {
    set_aside(*session, run, request.abort_reason());
  }
  return run->status();
}

v1::RunStatus repeat_run(Registry& registry, const v1::RepeatRunRequest& request) {
  const auto session = registry.session(request.session());
  const auto run = latest_run(*session);
  if (request.ordinal() != 0 && request.ordinal() != run->started().ordinal())
    throw Conflict("run {} is not the latest, which is {}.", request.ordinal(),
                   run->started().ordinal());
  const v1::Protocol& protocol = run->started().protocol();
  if (protocol.kind() == v1::Protocol::KIND_UNPLANNED) {
    throw Conflict(
        "run {} had no protocol to repeat. Use `session stop`, and then `session start`.",
        run->started().ordinal());
  }
  set_aside(*session, run, request.reason());
  return plan_run(registry, *session, protocol.name(), "");
}

v1::SourceStatus train_model(Registry& registry, const v1::TrainModelRequest& request) {
  const auto session = registry.session(request.session());
  return trainer_with_runs(*session).train(request);
}

v1::MapRunsResponse map_runs(Registry& registry, const v1::MapRunsRequest& request) {
  const auto session = registry.session(request.session());
  return trainer_with_runs(*session).map(request.contrast());
}

v1::SourceStatus use_source(Registry& registry, const v1::UseSourceRequest& request) {
  const auto session = registry.session(request.session());
  OwnSources& sources = session->visit().sources();
  const v1::Source& source = sources.find(request.name());

  if (!request.clusters().empty())
    return session->trainer().use_clusters(source,
                                           {request.clusters().begin(), request.clusters().end()});
  if (request.hash().empty()) {
    sources.use(source, parse_model_file(request.model_file()), with_origin("from the operator"));
  } else {
    sources.use_again(source, request.hash());
  }
  return status_after_scoring(*session, source);
}

v1::ExportSessionResponse export_session(Registry& registry,
                                         const v1::ExportSessionRequest& request) {
  const auto session = registry.session(request.session());
  stop_if_whole(*session);
  v1::ExportSessionResponse response;
  for (const Path& path : exported_runs(*session)) response.add_paths(path);
  require_whole_record(*session);
  return response;
}

}  // namespace boldloop::actions
