#pragma once

#include <cstdint>
#include <memory>

#include "bitassay/source.h"

namespace bitassay::generators {

enum class Cipher { kChaCha20, kAes128 };

// The key is the seed, low byte first, then zeros. Nonce and counter start at zero. Words are
// big-endian, so that the bits tested are the keystream's own, in order.
std::unique_ptr<ValueSource> keystream(Cipher cipher, std::uint64_t seed);

// What a test compares a source with, where it needs bits that are as good as perfect.
inline std::unique_ptr<ValueSource> reference_stream(std::uint64_t key) {
  return keystream(Cipher::kAes128, key);
}

}  // namespace bitassay::generators
