#include "session/registry.hpp"

#include <algorithm>
#include <regex>

#include "base/hash.hpp"
#include "session/conflict.hpp"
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
         (wanted.run().empty() || wanted.run() == key.run());
}

/// A run without a session never displaces one that is still being sent.
bool can_take(const Session& session, const v1::RunStart& start) {
  if (!session.is_open() || session.study() != start.study()) return false;
  const auto current = session.current_run();
  return !current || current->time_without_sender() || session.find_run(start.key().run());
}

}  // namespace

std::unique_ptr<RunFeed> Registry::start_run(const v1::RunStart& start) {
  check_ids(start.key());
  if (start.key().run().empty()) throw Error("the run has no id. Set RunStart.key.run.");
  const RunInfo info = from_message(start);
  while (true) {  // Again only if the session closes at this very moment.
    const auto session = route(start);
    const auto run = session->start_run(start, info);
    if (!run) continue;
    auto feed = std::make_unique<RunFeed>(session, run);
    const std::lock_guard lock(mutex_);
    if (!run->has_ended()) {
      if (recent_runs_.size() == kRecentRuns) recent_runs_.pop_front();
      recent_runs_.push_back(run);
      ++run_count_;
    }
    run_started_.notify_all();
    return feed;
  }
}

std::shared_ptr<Session> Registry::route(const v1::RunStart& start) {
  const std::lock_guard lock(mutex_);
  const std::string& id = start.key().session();
  std::shared_ptr<Session> chosen;
  for (const auto& session : sessions_) {
    if (id.empty() ? !can_take(*session, start) : session->id() != id) continue;
    chosen = session;
    if (session->find_run(start.key().run())) break;
  }
  if (!chosen) return open_session(id.empty() ? random_suffix() : id, start.study());
  if (chosen->study() != start.study()) {
    throw Conflict(
        "session {} belongs to another scanner study. Send this run with a new session "
        "id, or with none.",
        id);
  }
  if (!chosen->is_open() && !id.empty() && !chosen->find_run(start.key().run())) {
    throw Conflict("session {} is closed. Send this run with a new session id, or with none.", id);
  }
  return chosen;
}

std::shared_ptr<Session> Registry::open_session(std::string id, const std::string& study) {
  if (closed_) throw Conflict("the daemon is shutting down. Start it again.");
  if (std::ranges::count_if(sessions_, &Session::is_open) >= kMaxOpenSessions) {
    const auto idle = std::ranges::find_if(sessions_, [](const auto& session) {
      return session->is_open() && !session->current_run();
    });
    if (idle == sessions_.end()) {
      throw Conflict("{} sessions have a run going, which is the limit. Close one.",
                     kMaxOpenSessions);
    }
    (*idle)->close();
  }
  if (sessions_.size() >= kRememberedSessions) {
    sessions_.erase(std::ranges::find_if_not(sessions_, &Session::is_open));
  }
  return sessions_.emplace_back(std::make_shared<Session>(std::move(id), study, settings_));
}

Registry::Request Registry::request_run(const v1::RunKey& key) const {
  check_ids(key);
  const std::lock_guard lock(mutex_);
  Request request{.key = key, .runs_before = run_count_};
  if (!key.run().empty()) return request;
  for (const auto& session : sessions_) {
    const auto run = session->current_run();
    // A run without its sender counts again once that returns.
    if (!run || !matches(key, *run) || run->time_without_sender()) continue;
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

std::vector<std::shared_ptr<Session>> Registry::open_sessions() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<Session>> open;
  std::ranges::copy_if(sessions_, std::back_inserter(open), &Session::is_open);
  return open;
}

std::shared_ptr<Session> Registry::session(const std::string& id) const {
  if (id.empty()) {
    const auto open = open_sessions();
    if (open.size() == 1) return open.front();
    throw Conflict("{} sessions are open. Name one; `boldloop session status` lists them.",
                   open.size());
  }
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(sessions_, id, &Session::id);
  if (found != sessions_.end()) return *found;
  throw Conflict("there is no session {:?}; `boldloop session status` lists them.",
                 id.substr(0, 64));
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
  for (const auto& session : open_sessions()) session->close();
}

}  // namespace boldloop
