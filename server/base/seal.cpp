#include "base/seal.hpp"

#include <array>
#include <cctype>

#include <fmt/core.h>
#include <sodium.h>

#include "base/hash.hpp"
#include "base/text.hpp"

namespace boldloop {
namespace {

constexpr std::size_t kOverhead = crypto_secretbox_NONCEBYTES + crypto_secretbox_MACBYTES;

unsigned char* bytes_of(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

std::array<unsigned char, crypto_secretbox_KEYBYTES> cipher_key(std::string secret) {
  start_sodium();
  std::array<unsigned char, crypto_secretbox_KEYBYTES> key{};
  crypto_generichash(key.data(), key.size(), bytes_of(secret), secret.size(), nullptr, 0);
  return key;
}

}  // namespace

std::string Seal::make_key() {
  return fmt::format("{}-{}-{}-{}", random_suffix(), random_suffix(), random_suffix(),
                     random_suffix());
}

Seal Seal::from_key(std::string_view key) {
  std::string digits = folded(key);
  std::erase_if(digits, [](unsigned char c) { return std::isxdigit(c) == 0; });
  return Seal(hash_hex(digits));
}

std::string Seal::close(std::string content, std::size_t block_bytes) const {
  const auto key = cipher_key(secret_);
  std::size_t length = content.size();
  content.resize(length + block_bytes);
  sodium_pad(&length, bytes_of(content), length, block_bytes, content.size());
  std::string sealed(kOverhead + length, '\0');
  randombytes_buf(sealed.data(), crypto_secretbox_NONCEBYTES);
  crypto_secretbox_easy(bytes_of(sealed) + crypto_secretbox_NONCEBYTES, bytes_of(content), length,
                        bytes_of(sealed), key.data());
  return sealed;
}

std::optional<std::string> Seal::open(std::string_view sealed) const {
  if (sealed.size() <= kOverhead) return std::nullopt;
  const auto* const nonce = reinterpret_cast<const unsigned char*>(sealed.data());
  std::string content(sealed.size() - kOverhead, '\0');
  std::size_t length = 0;
  if (crypto_secretbox_open_easy(bytes_of(content), nonce + crypto_secretbox_NONCEBYTES,
                                 sealed.size() - crypto_secretbox_NONCEBYTES, nonce,
                                 cipher_key(secret_).data()) != 0 ||
      sodium_unpad(&length, bytes_of(content), content.size(), content.size()) != 0) {
    return std::nullopt;
  }
  content.resize(length);
  return content;
}

}  // namespace boldloop
