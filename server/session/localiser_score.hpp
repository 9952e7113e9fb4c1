#pragma once

#include "session/session.hpp"

namespace boldloop {

/// Scores the participant's model on this visit's localiser runs, as the study would serve it. It
/// does nothing for a region, for a model that was trained in this visit or has that score already,
/// or without a localiser. A model that cannot be scored keeps the score it had, and the result
/// says why. It is empty otherwise.
std::string score_on_localisers(Session& session, const v1::Source& source);

/// Does that, and gives the source's status, whose advice begins with that result.
v1::SourceStatus status_after_scoring(Session& session, const v1::Source& source);

}  // namespace boldloop
