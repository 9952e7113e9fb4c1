#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace boldloop {

/// Authenticated encryption, under a secret that is derived from a key which people hold.
class Seal {
 public:
  /// 128 random bits, as hexadecimal digits in groups.
  static std::string make_key();
  /// Letter case, blanks and dashes in the key do not matter.
  static Seal from_key(std::string_view key);
  /// `secret` as from `secret()`.
  explicit Seal(std::string secret) : secret_(std::move(secret)) {}

  [[nodiscard]] const std::string& secret() const { return secret_; }
  /// The result's length tells only how many blocks of `block_bytes` the content fills.
  [[nodiscard]] std::string close(std::string content, std::size_t block_bytes = 1) const;
  /// Nothing if it is damaged, or was closed under another secret.
  [[nodiscard]] std::optional<std::string> open(std::string_view sealed) const;

 private:
  std::string secret_;
};

}  // namespace boldloop
