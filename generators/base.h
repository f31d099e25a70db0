#pragma once

#include <bit>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "bitassay/source.h"

namespace bitassay::generators {

// The source that a learned generator draws from. It has either bits or floats.
struct Base {
  std::shared_ptr<Source> bits;
  std::shared_ptr<ValueSource> floats;
  std::string name;
  std::vector<FileDigest> files;
};

// Opens any SOURCE. A generator that names no seed of its own gets `seed`. With `keeps_floats`, a
// source of floats that names no window is returned as floats, and not as bits.
using OpenBase = Base (*)(const std::string& text, std::uint64_t seed, bool keeps_floats);

// Cuts bits into words, high bit first. Returns how many it could fill.
template <class Word>
std::size_t read_words(Source& bits, std::span<Word> words) {
  const std::size_t count =
      bits.read({reinterpret_cast<std::uint8_t*>(words.data()), words.size_bytes()}) /
      (8 * sizeof(Word));
  if constexpr (std::endian::native == std::endian::little) {
    for (Word& word : words.first(count)) word = std::byteswap(word);
  }
  return count;
}

}  // namespace bitassay::generators
