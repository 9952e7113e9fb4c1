#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"

/// Finding people and their files in a BIDS dataset. All lists are sorted.
namespace boldloop {

/// Whether it has a dataset description and a folder for someone.
bool is_bids_dataset(const Path& folder);

/// The names of its people's folders, such as "sub-01".
std::vector<std::string> people_in(const Path& dataset);

/// The magnitude BOLD runs in a person's folder; of several echoes, `echo`.
std::vector<Path> bold_files(const Path& person, int echo);

/// The T1-weighted scan of a run's person, from the run's session if there is one.
std::optional<Path> find_t1(const Path& run);

/// A person's lesion mask, in their folder or in the dataset's derivatives. Throws if there are
/// several.
std::optional<Path> find_lesion(const Path& dataset, const std::string& person);

/// A person's transform files anywhere under `folder`, in the order of antsApplyTransforms.
std::vector<Path> find_transforms(const Path& folder, const std::string& person);

}  // namespace boldloop
