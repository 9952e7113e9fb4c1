#include "base/hash.hpp"

#include <array>

#include <fmt/format.h>
#include <sodium.h>

#include "base/error.hpp"

namespace boldloop {
namespace {

constexpr std::size_t kHashBytes = Hasher::kHexLength / 2;

}  // namespace

void start_sodium() {
  if (sodium_init() < 0) throw Error("libsodium could not start.");
}

struct Hasher::State {
  crypto_generichash_state blake;
};

Hasher::Hasher() : state_(std::make_unique<State>()) {
  start_sodium();
  crypto_generichash_init(&state_->blake, nullptr, 0, kHashBytes);
}

Hasher::~Hasher() = default;

void Hasher::add(std::string_view bytes) {
  crypto_generichash_update(&state_->blake, reinterpret_cast<const unsigned char*>(bytes.data()),
                            bytes.size());
}

std::string Hasher::hex() {
  std::array<unsigned char, kHashBytes> digest{};
  crypto_generichash_final(&state_->blake, digest.data(), digest.size());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string hash_hex(std::string_view bytes) {
  Hasher hasher;
  hasher.add(bytes);
  return hasher.hex();
}

std::string random_suffix() {
  start_sodium();
  return fmt::format("{:08x}", randombytes_random());
}

}  // namespace boldloop
