#include "net/credentials.hpp"

#include <algorithm>
#include <functional>

#include <arpa/inet.h>
#include <fmt/format.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "base/address.hpp"
#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/private_file.hpp"
#include "base/seal.hpp"
#include "base/text.hpp"

namespace boldloop {
namespace {

namespace fs = std::filesystem;

template <typename Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

void check(bool succeeded) {
  if (!succeeded) throw Error("OpenSSL could not make the certificate. Check the host names.");
}

std::string pem_of(const std::function<int(BIO*)>& write) {
  const Owned<BIO> memory(BIO_new(BIO_s_mem()), BIO_free_all);
  check(write(memory.get()) == 1);
  std::string text(BIO_ctrl_pending(memory.get()), '\0');
  BIO_read(memory.get(), text.data(), static_cast<int>(text.size()));
  return text;
}

std::string alternative_name(const std::string& host) {
  in6_addr parsed{};
  if (::inet_pton(AF_INET, host.c_str(), &parsed) == 1 ||
      ::inet_pton(AF_INET6, host.c_str(), &parsed) == 1)
    return "IP:" + host;
  return "DNS:" + about("--host", [&] { return Address::parse(host + ":1").host; });
}

std::string certificate_for(EVP_PKEY* key, const std::vector<std::string>& hosts) {
  // The longest that every browser accepts.
  constexpr long kValidS = 825L * 24 * 3600;
  constexpr long kClockSlackS = 24L * 3600;
  const Owned<X509> certificate(X509_new(), X509_free);
  X509* const own = certificate.get();
  const std::string name = "boldloop " + random_suffix();
  check(X509_set_version(own, X509_VERSION_3) == 1 &&
        ASN1_INTEGER_set(X509_get_serialNumber(own), 1) == 1 && X509_set_pubkey(own, key) == 1 &&
        X509_NAME_add_entry_by_txt(X509_get_subject_name(own), "CN", MBSTRING_ASC,
                                   reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1,
                                   0) == 1 &&
        X509_set_issuer_name(own, X509_get_subject_name(own)) == 1);
  X509_gmtime_adj(X509_getm_notBefore(own), -kClockSlackS);
  X509_gmtime_adj(X509_getm_notAfter(own), kValidS - kClockSlackS);
  std::vector<std::string> names;
  std::ranges::transform(hosts, std::back_inserter(names), alternative_name);
  for (const auto& [kind, value] :
       {std::pair(NID_subject_alt_name, fmt::to_string(fmt::join(names, ","))),
        std::pair(NID_ext_key_usage, std::string("serverAuth"))}) {
    const Owned<X509_EXTENSION> extension(
        X509V3_EXT_conf_nid(nullptr, nullptr, kind, value.c_str()), X509_EXTENSION_free);
    check(extension && X509_add_ext(own, extension.get(), -1) == 1);
  }
  check(X509_sign(own, key, EVP_sha256()) > 0);
  return pem_of([&](BIO* out) { return PEM_write_bio_X509(out, own); });
}

std::string read_secret(const Path& path) {
  std::string secret = read_file(path, kMegabyte);
  if ((fs::status(path).permissions() & (fs::perms::group_all | fs::perms::others_all)) !=
      fs::perms::none) {
    throw Error("{}: others may read it. Make it private with chmod 600.", path.string());
  }
  return secret;
}

Path token_file(const Path& folder, std::size_t role) {
  return folder / fmt::format("{}.token", kRoleNames[role]);
}

}  // namespace

void Credentials::create(const Path& folder, std::vector<std::string> hosts) {
  hosts.insert(hosts.end(), {"localhost", "127.0.0.1", "::1"});
  const Owned<EVP_PKEY> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  check(key != nullptr);
  const std::string certificate = certificate_for(key.get(), hosts);
  make_private_folder(folder);
  write_private_file(folder / "key.pem", pem_of([&](BIO* out) {
                       return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr,
                                                       nullptr);
                     }));
  write_file_atomically(folder / "certificate.pem", certificate);
  for (std::size_t role = 0; role < kRoleNames.size(); ++role)
    write_private_file(token_file(folder, role), Seal::make_key() + '\n');
}

Credentials::Credentials(const Path& folder) : folder_(folder) {
  require_file(certificate_file());
  read_secret(key_file());
  constexpr std::size_t kShortestToken = 20;
  for (std::size_t role = 0; role < kRoleNames.size(); ++role) {
    const std::string token = trimmed(read_secret(token_file(folder, role)));
    if (token.size() < kShortestToken || role_of(token)) {
      throw Error(
          "{}: a token needs {} characters, and must differ from the others. Make new ones with "
          "`boldloop credentials`.",
          token_file(folder, role).string(), kShortestToken);
    }
    token_hashes_[role] = hash_hex(token);
  }
}

std::optional<Role> Credentials::role_of(std::string_view token) const {
  if (constexpr std::string_view kScheme = "Bearer "; token.starts_with(kScheme))
    token.remove_prefix(kScheme.size());
  const auto* const found = std::ranges::find(token_hashes_, hash_hex(token));
  return found == token_hashes_.end()
             ? std::nullopt
             : std::optional(static_cast<Role>(found - token_hashes_.begin()));
}

std::string denial(std::optional<Role> held, Role needed) {
  return fmt::format("this needs the {} token, but {}.", kRoleNames[static_cast<int>(needed)],
                     held ? fmt::format("got the {} token", kRoleNames[static_cast<int>(*held)])
                          : "got none that is valid");
}

void require_protection(const std::string& address, const Credentials* credentials) {
  if (credentials != nullptr || Address::parse(address).is_loopback()) return;
  throw Error(
      "{} is open to the network, so it needs TLS and tokens. Make them with `boldloop credentials "
      "DIR --host NAME`, and add --credentials DIR.",
      address);
}

}  // namespace boldloop
