#include "session/registry.hpp"

#include <algorithm>
#include <ranges>
#include <regex>

#include "base/conflict.hpp"
#include "base/hash.hpp"
#include "base/metrics.hpp"
#include "session/recovery.hpp"
#include "store/bids.hpp"
#include "store/messages.hpp"

namespace boldloop {
namespace {

constexpr std::ptrdiff_t kMaxOpenSessions = 16;
constexpr std::size_t kRememberedSessions = 24;
constexpr std::size_t kRecentRuns = 32;

/// Ids become parts of file names and logs.
void check_ids(const v1::RunKey& key) {
  static const std::regex pattern("([A-Za-z0-9][A-Za-z0-9._-]*)?");
  constexpr std::size_t kLongest = 64;
  for (const std::string& id : {key.session(), key.run()}) {
    if (id.size() <= kLongest && std::regex_match(id, pattern)) continue;
    throw Error(
        "{:?} is no id. Use up to {} letters, digits, '.', '_' or '-', starting with a "
        "letter or digit.",
        id.substr(0, kLongest), kLongest);
  }
}

bool matches(const v1::RunKey& wanted, const RunLog& run) {
  const v1::RunKey& key = run.started().key();
  return (wanted.session().empty() || wanted.session() == key.session()) &&
         (wanted.run().empty() || run.is_named(wanted.run()));
}

bool is_called(const Session& session, const std::string& name) {
  const std::string& participant = session.opened().participant();
  if (session.id() == name || participant.empty()) return session.id() == name;
  return find_participant({participant}, without_sub(name)).has_value();
}

/// How well a run without a session id fits one; 0 for not at all. It never displaces a run that is
/// still being sent, and goes first to where the operator awaits a scan.
int fit_of(const Session& session, const v1::RunStart& start) {
  if (!session.is_open()) return 0;
  const bool same_study = session.study() == start.study();
  if (const auto known = session.find_run(start.key().run());
      same_study && known && !known->awaits_scan())
    return 5;
  if (session.awaits_scan()) return same_study ? 4 : 3;
  const auto current = session.current_run();
  if (current && !current->time_without_sender()) return 0;
  if (!session.study()) return 1;
  return same_study ? 2 : 0;
}

}  // namespace

Registry::Registry(SessionSettings settings)
    : settings_(std::move(settings)),
      lock_(lock_data_folder(settings_.site.data_dir)),
      sessions_(recover_sessions(settings_)) {
  for (const auto& session : sessions_) {
    if (const auto run = session->current_run()) announce(run);
    if (!session->is_open()) continue;
    const double down_s = seconds_since_unix(session->interruption().last_unix_ns);
    settings_.outage = {std::max(settings_.outage.length_s, down_s), Clock::now()};
  }
}

Registry::~Registry() {
  for (const auto& session : sessions_) session->suspend();
}

std::optional<std::int64_t> Registry::unread_since_unix_ns() const {
  std::optional<std::int64_t> latest;
  for (const auto& session : open_sessions())
    latest = std::max(latest.value_or(0), session->interruption().unread_since_unix_ns);
  return latest;
}

std::shared_ptr<RunLog> Registry::recovered_run(const std::string& prefix) const {
  const auto open = open_sessions();
  for (const auto& session : std::views::reverse(open)) {
    const auto run = session->find_run_sent_as(prefix);
    if (!run || session->interruption().last_unix_ns == 0) continue;
    if (run->has_ended() ? settings_.outage.is_rereading(run->started().repetition_time_s())
                         : run->time_without_sender().has_value())
      return run;
  }
  return nullptr;
}

std::unique_ptr<RunFeed> Registry::start_run(const v1::RunStart& start) {
  check_ids(start.key());
  if (start.key().run().empty()) throw Error("the run has no id. Set RunStart.key.run.");
  const RunInfo info = from_message(start);
  while (true) {  // Again only if the session closes at this very moment.
    const auto session = route(start);
    const auto run = session->start_scan(start, info);
    if (!run) continue;
    auto feed = std::make_unique<RunFeed>(session, run, settings_.outage);
    announce(run);
    return feed;
  }
}

std::shared_ptr<RunLog> Registry::plan_run(Session& session, const std::string& protocol,
                                           const std::string& override_reason) {
  auto run = session.plan_run(protocol, override_reason);
  announce(run);
  session.await_journal();
  return run;
}

void Registry::announce(const std::shared_ptr<RunLog>& run) {
  const std::lock_guard lock(mutex_);
  if (!run->has_ended()) {
    if (recent_runs_.size() == kRecentRuns) recent_runs_.pop_front();
    recent_runs_.push_back(run);
    ++run_count_;
  }
  run_started_.notify_all();
}

std::shared_ptr<Session> Registry::route(const v1::RunStart& start) {
  const std::lock_guard lock(mutex_);
  const std::string& id = start.key().session();
  std::shared_ptr<Session> chosen;
  int best_fit = 0;
  bool is_in_doubt = false;
  for (const auto& session : sessions_) {
    const int fit =
        id.empty() ? fit_of(*session, start) : static_cast<int>(is_called(*session, id));
    if (fit == 0 || fit < best_fit) continue;
    // Between two participants, a guess could give one the other's feedback.
    is_in_doubt =
        fit == best_fit && chosen->opened().participant() != session->opened().participant();
    best_fit = fit;
    chosen = session;
  }
  if (!chosen || is_in_doubt) {
    make_room();
    return sessions_.emplace_back(std::make_shared<Session>(id.empty() ? random_suffix() : id,
                                                            settings_, nullptr, start.study()));
  }
  if (chosen->study().value_or(start.study()) != start.study() && !chosen->awaits_scan()) {
    throw Conflict(
        "session {} belongs to another scanner study. Send this run with a new session id, or with "
        "none.",
        id);
  }
  if (!chosen->is_open() && !id.empty() && !chosen->find_run(start.key().run())) {
    throw Conflict("session {} is closed. Send this run with a new session id, or with none.", id);
  }
  return chosen;
}

void Registry::make_room() {
  if (closed_) throw Conflict("the daemon is shutting down. Start it again.");
  if (std::ranges::count_if(sessions_, &Session::is_open) >= kMaxOpenSessions) {
    // A participant's is never given up, whatever a scanner sends.
    const auto idle = std::ranges::find_if(sessions_, [](const auto& session) {
      return session->is_open() && !session->current_run() &&
             session->opened().participant().empty();
    });
    if (idle == sessions_.end()) {
      metrics::count(metrics::Counter::refusals, "sessions");
      throw Conflict(
          "{} sessions have a participant or a run going, which is the limit. Close one.",
          kMaxOpenSessions);
    }
    (*idle)->begin_closing();
  }
  if (sessions_.size() < kRememberedSessions) return;
  // Never wait for a disk here, where all displays would wait too.
  const auto done = std::ranges::find_if(sessions_, &Session::has_finished);
  if (done == sessions_.end())
    throw Conflict("sessions open faster than the disk can close them. Try again.");
  sessions_.erase(done);
}

std::shared_ptr<Session> Registry::open_visit(const std::string& participant, std::uint32_t visit) {
  if (!settings_.study) throw Conflict("the daemon has no study. Start it with --study FILE.");
  const std::lock_guard one_at_a_time(opening_mutex_);
  const std::string label =
      Visit::identify(settings_.study->folder, settings_.study->roster, participant);
  for (const auto& session : open_sessions()) {
    if (session->opened().participant() != label) continue;
    if (visit == 0 || visit == session->opened().visit()) return session;
    throw Conflict("participant {} has visit {} open. Close it first.", label,
                   session->opened().visit());
  }
  auto day = std::make_unique<Visit>(*settings_.study, label, visit);
  std::string id = fmt::format("sub-{}_ses-{}_{}", label, day->number(), random_suffix());
  const std::lock_guard lock(mutex_);
  make_room();
  return sessions_.emplace_back(
      std::make_shared<Session>(std::move(id), settings_, std::move(day), std::nullopt));
}

Registry::Request Registry::request_run(const v1::RunKey& key) const {
  check_ids(key);
  const std::lock_guard lock(mutex_);
  Request request{.key = key, .runs_before = run_count_};
  for (const auto& session : sessions_) {
    if (session->is_open() && !key.session().empty() && is_called(*session, key.session()))
      request.key.set_session(session->id());
  }
  if (!key.run().empty()) return request;
  for (const auto& session : sessions_) {
    const auto run = session->current_run();
    // A run without its sender counts again once that returns.
    if (!run || !matches(request.key, *run) || run->time_without_sender()) continue;
    if (request.run) {
      throw Conflict("sessions {} and {} both have a run going. Name the session.",
                     request.run->started().key().session(), session->id());
    }
    request.run = run;
  }
  return request;
}

std::shared_ptr<RunLog> Registry::find(const Request& request) const {
  std::shared_ptr<RunLog> found = request.run;
  if (!request.key.run().empty()) {
    for (const auto& session : sessions_) {
      const auto run = session->find_run(request.key.run());
      if (!run || !matches(request.key, *run)) continue;
      if (found)
        throw Conflict("two sessions have a run '{}'. Name the session.", request.key.run());
      found = run;
    }
    return found;
  }
  const std::size_t fresh = std::min(run_count_ - request.runs_before, recent_runs_.size());
  for (std::size_t i = recent_runs_.size() - fresh; !found && i < recent_runs_.size(); ++i) {
    if (matches(request.key, *recent_runs_[i])) found = recent_runs_[i];
  }
  return found;
}

std::shared_ptr<RunLog> Registry::wait_for(const Request& request,
                                           Clock::time_point deadline) const {
  std::unique_lock lock(mutex_);
  run_started_.wait_until(lock, deadline, [&] { return find(request) != nullptr; });
  return find(request);
}

std::shared_ptr<RunLog> Registry::next_run(const std::string& session,
                                           Clock::time_point deadline) const {
  v1::RunKey key;
  key.set_session(session);
  try {
    return wait_for(request_run(key), deadline);
  } catch (const Conflict&) {
    std::this_thread::sleep_until(deadline);
    return nullptr;
  }
}

std::shared_ptr<RunLog> Registry::latest_run() const {
  const std::lock_guard lock(mutex_);
  return recent_runs_.empty() ? nullptr : recent_runs_.back();
}

std::vector<std::shared_ptr<Session>> Registry::open_sessions() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<Session>> open;
  std::ranges::copy_if(sessions_, std::back_inserter(open), &Session::is_open);
  return open;
}

std::shared_ptr<Session> Registry::session(const std::string& id) const {
  if (id.empty()) {
    auto open = open_sessions();
    const auto is_nobodys = [](const auto& one) { return one->opened().participant().empty(); };
    if (!std::ranges::all_of(open, is_nobodys)) std::erase_if(open, is_nobodys);
    if (open.size() == 1) return open.front();
    if (open.empty())
      throw Conflict("no session is open.{}",
                     settings_.study ? " Open one with `boldloop session open`." : "");
    throw Conflict("{} sessions are open. Name one; `boldloop session status` lists them.",
                   open.size());
  }
  const std::lock_guard lock(mutex_);
  for (const auto& session : std::views::reverse(sessions_)) {
    if (is_called(*session, id)) return session;
  }
  throw Conflict("there is no session {:?}; `boldloop session status` lists them.",
                 id.substr(0, 64));
}

std::shared_ptr<Session> Registry::session_for(const v1::RunKey& key) const {
  auto busy = open_sessions();
  std::erase_if(busy, [](const auto& one) { return !one->current_run(); });
  return key.session().empty() && busy.size() == 1 ? busy.front() : session(key.session());
}

bool Registry::is_closed() const {
  const std::lock_guard lock(mutex_);
  return closed_;
}

void Registry::close() {
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
  }
  const auto open = open_sessions();
  for (const auto& session : open) session->begin_closing();
  for (const auto& session : open) session->close();
}

}  // namespace boldloop
