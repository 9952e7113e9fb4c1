#pragma once

#include "base/seal.hpp"
#include "boldloop/v1/journal.pb.h"

/// What each side may see of a blinded study. A display gets the feedback and no signal. An
/// operator gets neither, since one participant's feedback can be recognised as another's.
namespace boldloop {

void blind_for_display(v1::VolumeUpdate& update);
void blind_for_operator(v1::VolumeUpdate& update);
void blind(v1::Quality& quality);

/// Leaves in a record what an operator may see, and adds the whole of it under the seal.
void seal_record(v1::JournalRecord& record, const Seal& seal);
/// Throws if it was sealed under another secret.
void unseal_record(v1::JournalRecord& record, const Seal& seal);

}  // namespace boldloop
