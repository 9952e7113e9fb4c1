#include "store/class_names.hpp"

#include <algorithm>
#include <cctype>

#include "base/error.hpp"
#include "base/text.hpp"
#include "signal/model.hpp"

namespace boldloop {
namespace {

constexpr std::size_t kLongestName = 100;

bool is_plain_text(const std::string& name) {
  const bool formula = name.size() > 1 && name.find_first_of("=+-@") == 0 && !parse_number(name);
  return !name.empty() && name.size() <= kLongestName && !formula && folded(name) != "n/a" &&
         std::ranges::none_of(name, [](unsigned char c) { return std::iscntrl(c) || c == '"'; });
}

}  // namespace

void check_plain_name(const std::string& name, const char* kind) {
  if (is_plain_text(name)) return;
  throw Error(
      "the {} name {:?} would not stay plain text in a table. Use 1 to {} characters, without "
      "quotes or tabs, that do not start with =, +, - or @.",
      kind, name.substr(0, kLongestName), kLongestName);
}

void check_stored_class_names(const std::vector<std::string>& names) {
  if (names.size() < 2) {
    throw Error(
        "a classifier needs two classes, but there is {}. Name more with --classes, or "
        "make the unlabelled volumes a class with --rest.",
        names.empty() ? "none" : fmt::format("only '{}'", names.front()));
  }
  if (names.size() > Model::kMaxClasses) {
    throw Error("there are {} classes ({}), but the limit is {}. Choose some with --classes.",
                names.size(), listed(names), Model::kMaxClasses);
  }
  for (const std::string& name : names) {
    check_plain_name(name);
    if (std::ranges::count(names, name) > 1) throw Error("the class '{}' is there twice.", name);
  }
}

void check_class_names(const std::vector<std::string>& names) {
  for (std::size_t i = 0; i < std::min<std::size_t>(names.size(), Model::kMaxClasses); ++i) {
    if (find_name(names, names[i]) != i) {
      throw Error("the class '{}' is named twice. Name each class once.", names[i]);
    }
  }
  check_stored_class_names(names);
}

}  // namespace boldloop
