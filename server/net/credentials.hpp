#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"

namespace boldloop {

enum class Role : std::uint8_t { scanner, display, operator_console };
inline constexpr std::array kRoleNames{"scanner", "display", "operator"};

/// A daemon's TLS certificate and key, in PEM, and a token for each role.
class Credentials {
 public:
  /// Writes new ones into a private folder. The certificate is its own authority, and holds for
  /// `hosts` and for loopback.
  static void create(const Path& folder, std::vector<std::string> hosts);
  /// Throws if the folder lacks one, or if others may read a secret.
  explicit Credentials(const Path& folder);

  [[nodiscard]] Path certificate_file() const { return folder_ / "certificate.pem"; }
  [[nodiscard]] Path key_file() const { return folder_ / "key.pem"; }
  /// With or without "Bearer " before it. Nothing for a wrong one.
  [[nodiscard]] std::optional<Role> role_of(std::string_view token) const;

 private:
  Path folder_;
  /// Comparing hashes takes no time that depends on a token.
  std::array<std::string, kRoleNames.size()> token_hashes_;
};

/// For a caller who has `held` and needs `needed`.
std::string denial(std::optional<Role> held, Role needed);

/// Throws if the address is beyond loopback, and there are no credentials.
void require_protection(const std::string& address, const Credentials* credentials);

}  // namespace boldloop
