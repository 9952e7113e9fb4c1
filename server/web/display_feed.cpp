#include "web/display_feed.hpp"

#include "base/conflict.hpp"
#include "base/text.hpp"
#include "store/run_status.hpp"

namespace boldloop::web {
namespace {

constexpr double kLongestWaitS = 30;
constexpr double kHeartbeatS = 0.5;

Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

/// Calls `attempt` with a near deadline, until it succeeds or the request's time is up.
void keep_trying(Registry& registry, const Request& request,
                 const std::function<bool(Clock::time_point)>& attempt) {
  const auto end = seconds_after(Clock::now(), request.number("wait_s", kLongestWaitS).value_or(0));
  do {
    registry.audience().note_poll();
  } while (!attempt(std::min(end, seconds_after(Clock::now(), kHeartbeatS))) &&
           Clock::now() < end && !registry.is_closed());
}

Json cue_json(const std::optional<v1::Cue>& cue) {
  if (!cue) return nullptr;
  return {{"condition", cue->block().condition()},
          {"role", folded(v1::Condition::Role_Name(cue->role()).substr(5))},
          {"text", cue->text()},
          {"onset_s", cue->block().onset_s()},
          {"duration_s", cue->block().duration_s()}};
}

Json update_json(const RunLog::Published& published) {
  const v1::Feedback& feedback = published.update.feedback();
  return {{"volume", published.update.volume()},
          {"value", feedback.has_value() ? Json(feedback.value()) : Json()},
          {"status", status_word(feedback.status())},
          {"condition", feedback.condition()},
          {"score", feedback.has_score() ? Json(feedback.score()) : Json()},
          {"flags", flag_words(feedback)},
          {"delayed", feedback.delayed()},
          {"age_s", published.age_s},
          {"update", to_json(published.update)}};
}

bool relay(const RunLog& run, const Send& send) {
  constexpr std::uint32_t kRecentVolumes = 32;
  if (!send({{"started", to_json(run.started())}})) return false;
  RunLog::Position position{std::max(run.status().volumes(), kRecentVolumes) - kRecentVolumes};
  while (true) {
    const auto message = run.wait_for(position, seconds_after(Clock::now(), kHeartbeatS));
    if (!send(message ? to_json(*message) : Json::object())) return false;
    if (message && message->has_ended()) return true;
  }
}

}  // namespace

Response get_run(Registry& registry, const Request& request) {
  const Registry::Request wish = registry.request_run(request.key());
  std::shared_ptr<RunLog> run;
  keep_trying(registry, request, [&](Clock::time_point deadline) {
    return (run = registry.wait_for(wish, deadline)) != nullptr;
  });
  return {.body = json_line({{"run", run ? to_json(run->started()) : Json()}})};
}

Response get_feedback(Registry& registry, const Request& request) {
  registry.audience().note_poll();
  const auto run = registry.wait_for(registry.request_run(request.key()), Clock::now());
  if (!run) throw Conflict("there is no such run. Ask /api/v1/run for its key.");
  const auto wanted = request.number("volume", RunInfo::kMaxVolumes);
  if (wanted) {
    keep_trying(registry, request, [&](Clock::time_point deadline) {
      RunLog::Position position{static_cast<std::uint32_t>(*wanted), /*cue=*/SIZE_MAX};
      return run->wait_for(position, deadline).has_value();
    });
  }
  const v1::RunStatus status = run->status();  // First, so that an end never hides a last update.
  const auto found = run->updates(wanted ? static_cast<std::size_t>(*wanted) : status.volumes() - 1,
                                  1, RunLog::Viewer::display);
  Json result = update_json(found.empty() ? RunLog::Published() : found.front());
  for (Json& field : result) field = found.empty() ? Json() : field;
  const auto last = run->last_value();
  result.update({{"last_value", last ? Json(last->update.feedback().value()) : Json()},
                 {"last_value_volume", last ? Json(last->update.volume()) : Json()},
                 {"last_value_age_s", last ? Json(last->age_s) : Json()},
                 {"cue", cue_json(run->current_cue())},
                 {"since_trigger_s", or_null(run->since_trigger_s())},
                 {"ended", status.outcome() != v1::RUN_OUTCOME_UNSPECIFIED},
                 {"outcome", outcome_word(status.outcome())}});
  return {.body = json_line(result)};
}

void stream_display(Registry& registry, const Request& request, const Send& send) {
  const auto seat = registry.audience().join();
  for (bool is_there = true; is_there && !registry.is_closed();) {
    const auto run =
        registry.next_run(request.text("session"), seconds_after(Clock::now(), kHeartbeatS));
    is_there = run ? relay(*run, send) : send(Json::object());
  }
}

}  // namespace boldloop::web
