#pragma once

#include "offline/group/cohort.hpp"

/// What shows only when people are compared with each other.
namespace boldloop {

/// Leaves out those who are distorted another way than most.
void keep_usual_phase_encoding(Cohort& cohort);

/// Throws unless most people have each class: a slip in one events file must not become one.
void check_classes(const Cohort& cohort);

void warn_of_missing_lesions(const Cohort& cohort);

}  // namespace boldloop
