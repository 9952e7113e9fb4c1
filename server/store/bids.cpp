#include "store/bids.hpp"

#include <algorithm>

#include <boost/algorithm/string.hpp>

#include "base/text.hpp"

namespace boldloop {
namespace {

namespace fs = std::filesystem;

std::string stem_of(const Path& file) {
  return (file.extension() == ".gz" ? file.stem() : file.filename()).stem().string();
}

std::vector<std::string> name_parts(const Path& file) {
  std::vector<std::string> parts;
  return boost::split(parts, stem_of(file), boost::is_any_of("_"));
}

/// The run's folder and, inside a dataset, those above it up to the dataset's root.
std::vector<Path> folders_to_search(const Path& run) {
  constexpr std::size_t kDeepest = 4;  // Root, subject, session, func.
  std::vector<Path> folders{fs::absolute(run).lexically_normal().parent_path()};
  while (!fs::exists(folders.back() / "dataset_description.json")) {
    if (folders.size() == kDeepest) return {folders.front()};
    folders.push_back(folders.back().parent_path());
  }
  return folders;
}

/// `own`, then the files that apply by the BIDS inheritance principle, nearest first.
std::vector<Path> applicable_files(const Path& run, const Path& own, const std::string& suffix) {
  std::vector<Path> files;
  if (fs::exists(own)) files.push_back(own);
  const auto entities = bids_entities(run);
  if (entities.empty()) return files;
  for (const Path& folder : folders_to_search(run)) {
    std::multimap<std::size_t, Path, std::greater<>> by_specificity;
    for (const Path& file : fs::directory_iterator(folder)) {
      if (file.extension() != own.extension()) continue;
      const auto parts = name_parts(file);
      const auto theirs = bids_entities(file);
      if (parts.back() == suffix && parts.size() == theirs.size() + 1 &&
          std::ranges::includes(entities, theirs)) {
        by_specificity.emplace(theirs.size(), file);
      }
    }
    for (const auto& [specificity, file] : by_specificity) files.push_back(file);
  }
  return files;
}

}  // namespace

std::map<std::string, std::string> bids_entities(const Path& file) {
  std::map<std::string, std::string> entities;
  for (const std::string& part : name_parts(file)) {
    const std::size_t dash = part.find('-');
    if (dash != std::string::npos) entities[part.substr(0, dash)] = part.substr(dash + 1);
  }
  return entities;
}

std::string without_sub(std::string_view participant) {
  return trimmed(participant).substr(folded(participant).starts_with("sub-") ? 4 : 0);
}

bool is_bids_label(const std::string& text) {
  constexpr std::size_t kLongest = 40;
  return !text.empty() && text.size() <= kLongest &&
         boost::all(text, boost::is_alnum(std::locale::classic()));
}

Path own_events_file(const Path& run) {
  std::string stem = fs::is_regular_file(run) ? stem_of(run) : run.filename().string();
  if (stem.ends_with("_bold")) boost::erase_last(stem, "_bold");
  return run.parent_path() / (stem + "_events.tsv");
}

std::optional<Path> find_events_file(const Path& run) {
  Path own = own_events_file(run);
  auto files = applicable_files(run, own, "events");
  if (files.empty()) files = applicable_files(run, own.replace_extension(".csv"), "events");
  if (files.empty()) return std::nullopt;
  return files.front();
}

Path own_sidecar(const Path& run) { return run.parent_path() / (stem_of(run) + ".json"); }

std::vector<Path> find_sidecars(const Path& run) {
  return applicable_files(run, own_sidecar(run), "bold");
}

}  // namespace boldloop
