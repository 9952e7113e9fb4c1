#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace boldloop {

/// Before any use of libsodium.
void start_sodium();

/// BLAKE2b-256 over data that comes in pieces.
class Hasher {
 public:
  static constexpr std::size_t kHexLength = 64;

  Hasher();
  ~Hasher();
  void add(std::string_view bytes);
  /// Finishes the hash.
  std::string hex();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

std::string hash_hex(std::string_view bytes);

/// Eight random hexadecimal digits, to make an id unique.
std::string random_suffix();

}  // namespace boldloop
