#pragma once

#include "base/files.hpp"
#include "boldloop/v1/work.pb.h"
#include "signal/adaptation.hpp"

namespace boldloop {

/// The head of a job, from its first run that can be read. `grid` is the template's.
Person person_of(const v1::PersonJob& job, const Grid& grid);

/// Does the job in a person's folder, unless that is done: normalises the head, and samples each
/// run at the template's mask. What is wrong with the person's data goes into the result; it throws
/// only for what is wrong with the work folder.
void run_person_step(const Path& folder);

bool is_done(const Path& folder);

}  // namespace boldloop
