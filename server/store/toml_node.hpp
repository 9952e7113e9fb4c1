#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/files.hpp"

namespace boldloop {

/// A table or a value of a TOML file that a person typed. Keys and choices may be in any letter
/// case. Every error names the file, the line and the key.
class TomlNode {
 public:
  /// `text` is the content of the file at `path`.
  static TomlNode parse(const std::string& text, const Path& path);

  /// The key as it was typed.
  [[nodiscard]] const std::string& name() const { return name_; }
  /// Whether the key was given. If not, each reader returns its fallback, and throws without one.
  explicit operator bool() const { return node_ != nullptr; }
  /// Throws unless this is a table with no other keys, or is not given.
  const TomlNode& expect(const std::vector<std::string>& keys) const;  // NOLINT(*-nodiscard)
  TomlNode operator[](const std::string& key) const;
  /// A table's entries, in the order typed.
  [[nodiscard]] std::vector<TomlNode> entries() const;
  /// A list's items. A single value counts as a list of one.
  [[nodiscard]] std::vector<TomlNode> items() const;

  [[nodiscard]] std::string text(const std::optional<std::string>& fallback = {}) const;
  [[nodiscard]] double number(double low, double high, std::optional<double> fallback = {}) const;
  [[nodiscard]] int whole_number(int low, int high, std::optional<int> fallback = {}) const;
  [[nodiscard]] bool flag(bool fallback) const;
  /// A place in `words`.
  [[nodiscard]] int choice(const std::vector<std::string>& words,
                           std::optional<int> fallback = {}) const;
  /// Counted from the file's folder.
  [[nodiscard]] Path path(const Path& fallback = {}) const;

  /// "study.toml, line 3, feedback.mode". A key that is not given has its table's line.
  [[nodiscard]] std::string place() const;
  template <typename... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    throw Error("{}: {}", place(), fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  struct File;

  TomlNode() = default;
  [[nodiscard]] TomlNode child(const std::string& name, const void* node) const;
  template <typename Value>
  Value required(const std::optional<Value>& fallback) const;

  std::shared_ptr<const File> file_;
  /// A toml::node, which stays out of this header.
  const void* node_ = nullptr;
  std::string name_;
  std::string full_name_;
  std::size_t line_ = 1;
};

}  // namespace boldloop
