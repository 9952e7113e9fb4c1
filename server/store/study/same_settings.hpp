#pragma once

#include "boldloop/v1/study.pb.h"

namespace boldloop {

/// Whether a session that recorded these settings ran under the study file that now reads as
/// `current`. An earlier version read the same file without the settings that it did not have.
bool is_same_study_file(const v1::Study& recorded, v1::Study current);

}  // namespace boldloop
