#pragma once

#include "offline/group/cohort.hpp"
#include "offline/group/group_template.hpp"

namespace boldloop {

/// Names a job's folder.
std::string key_of(const v1::PersonJob& job);
/// Names its person as a template's member. A further run does not change it.
std::string member_key(const v1::PersonJob& job);

/// Fills in `group` from the work folder, or builds it there from up to eight people, spread over
/// the cohort. Returns its folder.
Path provide_template(const Cohort& cohort, const TemplateOptions& options, const Path& work,
                      GroupTemplate& group);

}  // namespace boldloop
