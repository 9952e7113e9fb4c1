#include "session/recovery.hpp"

#include <sys/file.h>

#include "base/log.hpp"
#include "session/description.hpp"
#include "store/file_header.hpp"

namespace boldloop {

namespace fs = std::filesystem;

std::optional<v1::SessionOpened> opening_of(const Path& session) {
  const Path journal = session / kJournalFileName;
  if (fs::file_size(journal) < FileHeader::kBytes) return std::nullopt;
  const auto first = JournalReader(journal).next();
  return first ? std::optional(first->session_opened()) : std::nullopt;
}

File lock_data_folder(const Path& folder) {
  File lock = open_file(folder, "r");
  if (::flock(fileno(lock.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw Error("{}: another daemon is using it. Stop that one, or give another --data-dir.",
                folder.string());
  }
  return lock;
}

std::vector<std::shared_ptr<Session>> recover_sessions(const SessionSettings& settings) {
  std::vector<std::shared_ptr<Session>> sessions;
  for (const Path& folder : StudyFolder(settings.site.data_dir).sessions()) {
    if (!fs::exists(folder / kOpenMarkName)) continue;
    try {
      const auto opened = opening_of(folder);
      if (!opened) {  // It holds nothing, and would only fail a report.
        fs::rename(folder / kJournalFileName, folder / "session.journal.cut-at-0");
        continue;
      }
      if (!has_same_settings(*opened, describe(settings)))
        throw Error(
            "it ran with another model, target or study file. Start the daemon as it was then.");
      const auto session = std::make_shared<Session>(folder, *opened, settings);
      log::warning({.session = session->id()}, "recovered from its journal");
      const Interruption& crash = session->interruption();
      if (crash.had_closed ||
          seconds_since_unix(crash.last_unix_ns) > settings.site.session_timeout_s)
        session->close();
      sessions.push_back(session);
    } catch (const std::exception& error) {
      log::error(
          "{}: the session was interrupted, and is not recovered: {} Its record stays, and "
          "`session export` writes its runs. To give it up, delete its file `open`.",
          folder.string(), error.what());
    }
  }
  return sessions;
}

}  // namespace boldloop
