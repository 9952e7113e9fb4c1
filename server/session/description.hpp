#pragma once

#include "session/session_settings.hpp"
#include "study/visit.hpp"

namespace boldloop {

/// The first record of a session's journal. `visit` is null without a participant.
v1::SessionOpened describe(std::string id, const SessionSettings& settings, const Visit* visit,
                           const std::string& study, bool blinded);

/// The model, target and study that every session of a daemon records.
v1::SessionOpened describe(const SessionSettings& settings);

/// Of its model, target and study.
std::string settings_hash(const v1::SessionOpened& opened);

/// Whether a session can be recovered by a daemon that has `served`. It goes on without the
/// settings that its own version did not know.
bool has_same_settings(const v1::SessionOpened& opened, const v1::SessionOpened& served);

/// What displays are told about a run, but for its key, ordinal and TR.
v1::RunStarted announce(const v1::SessionOpened& opened, const PreparedRun& run);

}  // namespace boldloop
