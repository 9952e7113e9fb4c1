#include "store/toml_node.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>
#include <toml++/toml.h>

#include "base/text.hpp"

namespace boldloop {
namespace {

const toml::node& toml_of(const void* node) { return *static_cast<const toml::node*>(node); }

}  // namespace

struct TomlNode::File {
  Path path;
  toml::table root;
};

TomlNode TomlNode::parse(const std::string& text, const Path& path) {
  TomlNode root;
  try {
    root.file_ = std::make_shared<File>(File{path, toml::parse(text)});
  } catch (const toml::parse_error& error) {
    throw Error(
        "{}, line {}: not valid TOML: {}. Write text in straight quotes, numbers as -1.5, and "
        "paths with /.",
        path.string(), error.source().begin.line, error.description());
  }
  root.node_ = static_cast<const toml::node*>(&root.file_->root);
  return root;
}

TomlNode TomlNode::child(const std::string& name, const void* node) const {
  TomlNode result = *this;
  result.node_ = node;
  if (node != nullptr) result.line_ = toml_of(node).source().begin.line;
  if (name.empty()) return result;
  result.name_ = name;
  result.full_name_ += (full_name_.empty() ? "" : ".") + name;
  return result;
}

std::string TomlNode::place() const {
  return fmt::format("{}, line {}{}{}", file_->path.string(), line_, full_name_.empty() ? "" : ", ",
                     full_name_);
}

std::vector<TomlNode> TomlNode::entries() const {
  std::vector<TomlNode> found;
  if (node_ == nullptr) return found;
  if (!toml_of(node_).is_table()) fail("it must be a table of settings.");
  for (const auto& [key, value] : *toml_of(node_).as_table())
    found.push_back(child(std::string(key.str()), &value));
  std::ranges::sort(found, {},
                    [](const TomlNode& entry) { return toml_of(entry.node_).source().begin; });
  std::set<std::string> seen;
  for (const TomlNode& entry : found) {
    if (!seen.insert(folded(entry.name_)).second)
      entry.fail("it is given twice, in two spellings. Keep one.");
  }
  return found;
}

const TomlNode& TomlNode::expect(const std::vector<std::string>& keys) const {
  for (const TomlNode& entry : entries()) {
    if (!find_name(keys, entry.name_))
      entry.fail("no such setting. The settings are {}.", fmt::join(keys, ", "));
  }
  return *this;
}

TomlNode TomlNode::operator[](const std::string& key) const {
  for (const TomlNode& entry : entries()) {
    if (folded(entry.name_) == key) return entry;
  }
  return child(key, nullptr);
}

std::vector<TomlNode> TomlNode::items() const {
  if (node_ == nullptr) return {};
  if (!toml_of(node_).is_array()) return {*this};
  std::vector<TomlNode> found;
  for (const toml::node& item : *toml_of(node_).as_array()) found.push_back(child("", &item));
  return found;
}

template <typename Value>
Value TomlNode::required(const std::optional<Value>& fallback) const {
  if (!fallback) fail("it is missing. Add it.");
  return *fallback;
}

std::string TomlNode::text(const std::optional<std::string>& fallback) const {
  if (node_ == nullptr) return required(fallback);
  const auto value = toml_of(node_).value<std::string>();
  if (!value) fail("it must be text in quotes.");
  return *value;
}

double TomlNode::number(double low, double high, std::optional<double> fallback) const {
  if (node_ == nullptr) return required(fallback);
  const double value = toml_of(node_).is_number() ? toml_of(node_).value_or(0.0) : NAN;
  if (std::isnan(value) || value < low || value > high)
    fail("it must be a number from {:g} to {:g}, without quotes.", low, high);
  return value;
}

int TomlNode::whole_number(int low, int high, std::optional<int> fallback) const {
  const double value = number(low, high, fallback);
  if (value != std::floor(value)) fail("it must be a whole number.");
  return static_cast<int>(value);
}

bool TomlNode::flag(bool fallback) const {
  if (node_ == nullptr) return fallback;
  if (!toml_of(node_).is_boolean()) fail("it must be true or false, without quotes.");
  return toml_of(node_).value_or(fallback);
}

int TomlNode::choice(const std::vector<std::string>& words, std::optional<int> fallback) const {
  if (node_ == nullptr && fallback) return *fallback;
  const std::string word = text("");
  const auto found = find_name(words, word);
  if (found) return static_cast<int>(*found);
  fail("{}. {}", node_ == nullptr ? "it is missing" : fmt::format("{:?} is unknown", word),
       words.empty() ? "Define it first." : fmt::format("The choices are {}.", listed(words)));
}

Path TomlNode::path(const Path& fallback) const {
  if (node_ == nullptr) return fallback;
  const std::string name = text();
  if (name.find_first_of("\b\f\n\r\t") != std::string::npos)
    fail("{:?} was typed with a backslash. Write paths with /.", name);
  return file_->path.parent_path() / name;
}

}  // namespace boldloop
