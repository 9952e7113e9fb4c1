#pragma once

#include "session/session_settings.hpp"
#include "study/visit.hpp"

namespace boldloop {

/// The first record of a session's journal. `visit` is null without a participant.
v1::SessionOpened describe(std::string id, const SessionSettings& settings, const Visit* visit,
                           const std::string& study, bool blinded);

/// Of its model, target and study.
std::string settings_hash(const v1::SessionOpened& opened);
std::string settings_hash(const SessionSettings& settings);

/// Whether a session can be recovered by a daemon with these settings. It goes on without those
/// that its own version did not know.
bool has_same_settings(const v1::SessionOpened& opened, const SessionSettings& settings);

/// What displays are told about a run, but for its key, ordinal and TR.
v1::RunStarted announce(const v1::SessionOpened& opened, const PreparedRun& run);

}  // namespace boldloop
