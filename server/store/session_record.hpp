#pragma once

#include <vector>

#include "base/files.hpp"
#include "boldloop/v1/journal.pb.h"

namespace boldloop {

/// What a journal says about its session, without the volumes.
struct SessionRecord {
  v1::SessionStatus status;
  /// For each run, an update for each volume number.
  std::vector<std::vector<v1::VolumeUpdate>> updates;
  bool closed = false;
  /// What follows the last whole record, if the journal is cut or damaged.
  std::size_t unread_bytes = 0;
};

SessionRecord read_session_record(const Path& journal);

/// Counts a run's next update. The session does this live, and the reader again.
void count_update(v1::RunStatus& run, const v1::Measurement& measurement);

}  // namespace boldloop
