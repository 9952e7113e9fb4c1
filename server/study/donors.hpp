#pragma once

#include "boldloop/v1/journal.pb.h"
#include "study/allocation.hpp"

namespace boldloop {

/// Gives a feedback run its donor and yoked values, whatever its arm. The best donor is in a real
/// arm, is the participant's partner in the order of allocation, and has this very visit and run.
/// Failing all others, the values are random, with the slowness of a BOLD signal.
void choose_donor(const v1::Study& study, const Allocation& allocation,
                  const std::vector<v1::Participant>& people, v1::RunPlan& plan);

}  // namespace boldloop
