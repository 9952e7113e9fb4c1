#pragma once

#include "study/study_folder.hpp"

namespace boldloop {

/// Brings the dataset's participants.tsv up to date: a row for everybody in it and, once the study
/// is unblinded, their arms. The user's own columns stay.
void write_participants(const StudyFolder& folder);

}  // namespace boldloop
