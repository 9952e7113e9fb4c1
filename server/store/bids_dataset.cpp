#include "store/bids_dataset.hpp"

#include <algorithm>
#include <regex>

#include "base/error.hpp"
#include "base/text.hpp"
#include "imaging/nifti_reader.hpp"
#include "store/bids.hpp"

namespace boldloop {
namespace {

namespace fs = std::filesystem;

/// Also through links, as DataLad keeps them; a broken one is listed, to be reported when opened.
std::vector<Path> files_under(const Path& folder, const std::regex& name) {
  constexpr int kDeepest = 4;
  std::vector<Path> files;
  if (!fs::is_directory(folder)) return files;
  for (auto entry = fs::recursive_directory_iterator(
           folder, fs::directory_options::follow_directory_symlink);
       entry != fs::recursive_directory_iterator(); ++entry) {
    if (entry.depth() == kDeepest) entry.disable_recursion_pending();
    if (std::regex_match(entry->path().filename().string(), name)) files.push_back(*entry);
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

bool is_bids_dataset(const Path& folder) {
  return fs::exists(folder / "dataset_description.json") && !people_in(folder).empty();
}

std::vector<std::string> people_in(const Path& dataset) {
  std::vector<std::string> people;
  for (const auto& entry : fs::directory_iterator(dataset)) {
    const std::string name = entry.path().filename();
    if (name.starts_with("sub-") && entry.is_directory()) people.push_back(name);
  }
  std::ranges::sort(people);
  return people;
}

std::vector<Path> bold_files(const Path& person, int echo) {
  static const std::regex bold(R"(sub-.*_bold\.nii(\.gz)?)");
  std::vector<Path> files = files_under(person, bold);
  std::erase_if(files, [&](const Path& file) {
    auto entities = bids_entities(file);
    return file.parent_path().filename() != "func" ||
           (entities.contains("echo") && parse_number(entities["echo"]) != echo) ||
           (entities.contains("part") && entities["part"] != "mag");
  });
  return files;
}

std::optional<Path> find_t1(const Path& run) {
  static const std::regex t1(R"(sub-.*_T1w\.nii(\.gz)?)");
  const std::string person = "sub-" + bids_entities(run)["sub"];
  const Path session = fs::absolute(run).lexically_normal().parent_path().parent_path();
  if (session.filename() != person && session.parent_path().filename() != person) return {};
  std::vector<Path> files = files_under(session, t1);
  if (files.empty() && session.filename() != person) files = files_under(session.parent_path(), t1);
  std::erase_if(files, [](const Path& file) { return bids_entities(file).contains("space"); });
  if (files.empty()) return std::nullopt;
  return files.front();
}

std::optional<Path> find_lesion(const Path& dataset, const std::string& person) {
  static const std::regex lesion(
      R"(sub-.*((lesion|stroke|_label-L(?=_)).*_(roi|mask|dseg|probseg)|_lesion(mask)?)\.nii(\.gz)?)",
      std::regex::icase);
  std::vector<Path> files = files_under(dataset / person, lesion);
  if (files.empty() && fs::is_directory(dataset / "derivatives")) {
    for (const auto& pipeline : fs::directory_iterator(dataset / "derivatives")) {
      std::ranges::copy(files_under(pipeline.path() / person, lesion), std::back_inserter(files));
    }
  }
  std::erase_if(files, [](const Path& file) { return bids_entities(file).contains("task"); });
  std::ranges::sort(files);
  // A copy in a template's space gives way to the original.
  const auto is_standard = [](const Path& file) {
    return folded(bids_entities(file)["space"]).starts_with("mni");
  };
  if (!std::ranges::all_of(files, is_standard)) std::erase_if(files, is_standard);
  if (files.size() > 1) {
    throw Error("{} and {} are both lesion masks. Keep one.", files[0].string(), files[1].string());
  }
  if (files.empty()) return std::nullopt;
  return files.front();
}

std::vector<Path> find_transforms(const Path& folder, const std::string& person) {
  static const std::regex transform(
      R"(sub-.*(_xfm\.(mat|txt|tfm|h5|nii|nii\.gz)|\dWarp\.nii(\.gz)?|GenericAffine\.mat))");
  std::vector<Path> files = files_under(folder, transform);
  std::erase_if(
      files, [&](const Path& file) { return !file.filename().string().starts_with(person + '_'); });
  std::ranges::partition(files, is_nifti_name);
  if (files.empty() || files.size() > 2 ||
      (files.size() == 2 && is_nifti_name(files[0]) == is_nifti_name(files[1]))) {
    throw Error("{}: it has {} transform files named {}_*. Give one, or one field and one affine.",
                folder.string(), files.size(), person);
  }
  return files;
}

}  // namespace boldloop
