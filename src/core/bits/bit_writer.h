#pragma once

#include <bit>
#include <boost/endian/conversion.hpp>
#include <cstdint>
#include <span>

#include "core/bits/words.h"

namespace bitassay {

// Packs bits high bit first. A hot loop should use a local copy, which can live in registers.
struct BitWriter {
  std::uint8_t* next = nullptr;  // Has 8 bytes to spare after the last one written.
  std::uint64_t pending = 0;
  int pending_count = 0;

  // `value` < 2^count, and count <= 56.
  void put(std::uint64_t value, int count) {
    pending = (pending << count) | value;
    pending_count += count;
    boost::endian::store_big_u64(next, pending << 1 << (63 - pending_count));
    next += pending_count >> 3;
    pending_count &= 7;
  }
  // For count <= 64.
  void put_wide(std::uint64_t value, int count) {
    if (count > 56) {
      put(value >> 32, count - 32);
      put(value & low_bits(32), 32);
    } else {
      put(value, count);
    }
  }
  // Elias's method, for a value that is uniform below `outcomes`. These fall into blocks, one for
  // each 1 in their number's binary form, and within a block of 2^k the low k bits are uniform.
  void put_uniform(std::uint64_t value, std::uint64_t outcomes) {
    // Its block is the highest place at which the number of outcomes has a 1 and it has a 0.
    const int count = int(std::bit_width(value ^ outcomes)) - 1;
    put_wide(value & ((std::uint64_t{1} << count) - 1), count);
  }
  // No bits may be pending.
  template <class Word>
  void put_words(std::span<const std::uint64_t> values) {
    using boost::endian::order;
    std::uint8_t* const first = next;
    for (std::size_t i = 0; i < values.size(); ++i)
      boost::endian::endian_store<Word, sizeof(Word), order::big>(first + i * sizeof(Word),
                                                                  Word(values[i]));
    next = first + values.size() * sizeof(Word);
  }
  void put_all(std::span<const std::uint64_t> values, int count) {
    if (pending_count == 0 && count == 64) return put_words<std::uint64_t>(values);
    if (pending_count == 0 && count == 32) return put_words<std::uint32_t>(values);
    if (pending_count == 0 && count == 16) return put_words<std::uint16_t>(values);
    if (pending_count == 0 && count == 8) return put_words<std::uint8_t>(values);
    BitWriter local = *this;
    std::size_t i = 0;
    for (; count <= 14 && i + 4 <= values.size(); i += 4) {
      local.put(
          ((values[i] << count | values[i + 1]) << count | values[i + 2]) << count | values[i + 3],
          4 * count);
    }
    for (; i < values.size(); ++i) local.put_wide(values[i], count);
    *this = local;
  }
};

}  // namespace bitassay
