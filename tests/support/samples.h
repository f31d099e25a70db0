#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "bitassay/bits.h"
#include "bitassay/simd.h"
#include "bitassay/source.h"

namespace bitassay::testing {

// One bit an element: what the plain versions work on.
using PlainBits = std::vector<int>;

inline PlainBits random_bits(std::size_t size, std::uint64_t seed, double share_of_ones = 0.5) {
  std::mt19937_64 engine(seed);
  PlainBits bits(size);
  for (int& bit : bits) bit = int(double(engine() >> 11) * 0x1p-53 < share_of_ones);
  return bits;
}

inline PlainBits repeated(const PlainBits& unit, std::size_t size) {
  PlainBits bits(size);
  for (std::size_t i = 0; i < size; ++i) bits[i] = unit[i % unit.size()];
  return bits;
}

inline PlainBits parse_bits(std::string_view text) {
  PlainBits bits;
  for (const char c : text) bits.push_back(c - '0');
  return bits;
}

// Random and degenerate inputs of one length.
inline std::vector<PlainBits> samples(std::size_t size) {
  PlainBits lone_one(size);
  lone_one[size * 2 / 3] = 1;
  return {random_bits(size, size),
          random_bits(size, size + 1, 0.9),
          random_bits(size, size + 2, 0.05),
          repeated({0}, size),
          repeated({1}, size),
          repeated({0, 1}, size),
          repeated(random_bits(37, size), size),
          lone_one};
}

// `offset` ones come first, and ones fill the last byte, so that reading either shows.
inline std::vector<std::uint8_t> to_bytes(const PlainBits& bits, std::size_t offset = 0) {
  std::vector<std::uint8_t> bytes((offset + bits.size() + 7) / 8, 0xFF);
  for (std::size_t i = 0; i < bits.size(); ++i) {
    if (bits[i] == 0) bytes[(offset + i) / 8] &= ~(0x80 >> (offset + i) % 8);
  }
  return bytes;
}

// From an offset that varies with the length.
inline BitVector pack(const PlainBits& bits) {
  const std::size_t offset = bits.size() % 13;
  BitVector packed;
  packed.assign(to_bytes(bits, offset), offset, bits.size());
  return packed;
}

// Up to `most` bits, in reads of `step` bytes.
inline PlainBits drain(Source& source, std::size_t step = 1'000, std::size_t most = SIZE_MAX) {
  PlainBits bits;
  std::vector<std::uint8_t> bytes(step);
  for (std::uint64_t got = 8 * step; got == 8 * step && bits.size() < most;) {
    got = source.read(bytes);
    for (std::size_t i = 0; i < got; ++i) bits.push_back(bytes[i / 8] >> (7 - i % 8) & 1);
  }
  bits.resize(std::min(bits.size(), most));
  return bits;
}

template <class Check>
void at_each_simd_level(Check check) {
  const std::string in_use = simd_level();
  for (const std::string& level : simd_levels()) {
    SCOPED_TRACE(level);
    cap_simd(level);
    check();
  }
  cap_simd(in_use);
}

// Compares kernel(BitView) with plain(PlainBits) on all samples of each length, at each level.
template <class Kernel, class Plain>
void expect_twins_agree(const std::vector<std::size_t>& sizes, Kernel kernel, Plain plain) {
  for (const std::size_t size : sizes) {
    int kind = 0;
    for (const PlainBits& bits : samples(size)) {
      const BitVector packed = pack(bits);
      const auto expected = plain(bits);
      at_each_simd_level(
          [&] { EXPECT_EQ(kernel(packed.view()), expected) << size << " bits of kind " << kind; });
      ++kind;
    }
  }
}

}  // namespace bitassay::testing
