#include "web/operator_feed.hpp"

#include <ranges>

#include "store/run_status.hpp"
#include "study/run_tables.hpp"

namespace boldloop::web {
namespace {

constexpr std::chrono::milliseconds kInterval{250};
constexpr std::size_t kMostRows = 5000;

/// Short, since a long run has many.
Json rounded(bool is_set, double value) {
  return is_set ? Json(std::round(value * 1e4) / 1e4) : Json();
}

Json row_of(const v1::VolumeUpdate& update) {
  const v1::Feedback& feedback = update.feedback();
  const v1::Measurement& measured = update.measurement();
  const auto latency = latency_ms(feedback);
  Json signals = Json::object();
  for (const v1::NamedValue& signal : measured.signals())
    signals[signal.name()] = rounded(true, signal.value());
  return {{"status", status_word(measured.status())},
          {"has_value", feedback.status() == v1::STATUS_OK},
          {"value", rounded(feedback.has_value(), feedback.value())},
          {"label", measured.label()},
          {"signals", signals},
          {"high_motion", measured.high_motion()},
          {"displacement", rounded(measured.motion().has_framewise_displacement_mm(),
                                   measured.motion().framewise_displacement_mm())},
          {"dvars",
           rounded(measured.quality().has_dvars_percent(), measured.quality().dvars_percent())},
          {"latency", rounded(latency.has_value(), latency.value_or(0))}};
}

/// The named one, or else the latest participant's, or else the latest. Another participant's never
/// stands in for a named one.
std::shared_ptr<Session> choose(std::vector<std::shared_ptr<Session>> open, const std::string& id) {
  std::erase_if(open, [&](const auto& one) {
    return !id.empty() && one->id() != id && !one->opened().participant().empty();
  });
  const auto rank = [&](const std::shared_ptr<Session>& one) {
    return std::pair(one->id() == id, !one->opened().participant().empty());
  };
  return open.empty() ? nullptr : std::ranges::max(std::views::reverse(open), {}, rank);
}

/// The model that is served outside a study, or null.
Json model_json(const SessionSettings& settings) {
  if (!settings.model) return nullptr;
  return {{"name", settings.site.model.filename().string()},
          {"classes", settings.model->model->classes}};
}

Json run_json(const RunLog& run) {
  Json markers = Json::array();
  for (const v1::Block& marker : run.markers()) markers.push_back(to_json(marker));
  return {{"started", to_json(run.started())}, {"markers", markers}};
}

Json changed_parts(const Json& before, const Json& now) {
  Json changed = Json::object();
  for (const auto& part : now.items()) {
    if (!before.contains(part.key()) || before[part.key()] != part.value())
      changed[part.key()] = part.value();
  }
  return changed;
}

Json progress_of(const RunLog* run, std::size_t first_row) {
  Json progress{{"first_row", first_row},
                {"rows", Json::array()},
                {"silence_s", nullptr},
                {"since_trigger_s", nullptr}};
  if (run == nullptr) return progress;
  for (const RunLog::Published& published :
       run->updates(first_row, kMostRows, RunLog::Viewer::operator_console))
    progress["rows"].push_back(row_of(published.update));
  if (const auto age_s = run->age_s()) progress["silence_s"] = *age_s;
  if (const auto elapsed_s = run->since_trigger_s()) progress["since_trigger_s"] = *elapsed_s;
  return progress;
}

}  // namespace

void stream_operator(Registry& registry, const Request& request, const Send& send) {
  const SessionSettings& settings = registry.settings();
  if (!send({{"study", settings.study ? to_json(settings.study_settings()) : Json()},
             {"model", model_json(settings)}}))
    return;
  Json sent;
  std::shared_ptr<RunLog> shown;
  std::size_t next_row = 0;
  while (!registry.is_closed()) {
    const auto open = registry.open_sessions();
    const auto session = choose(open, request.text("session"));
    const auto run = session ? session->last_run() : nullptr;
    Json state{{"sessions", Json::array()},
               {"session", session ? session->id() : ""},
               {"run", run ? run_json(*run) : Json()},
               {"displays", registry.audience().count()}};
    for (const auto& one : open) state["sessions"].push_back(to_json(one->status()));

    Json message = changed_parts(sent, state);
    sent = std::move(state);
    if (std::exchange(shown, run) != run) next_row = 0;
    message.update(progress_of(run.get(), next_row));
    next_row += message["rows"].size();
    if (!send(message)) return;
    std::this_thread::sleep_for(kInterval);
  }
}

}  // namespace boldloop::web
