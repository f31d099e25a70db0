#pragma once

#include <array>
#include <bit>
#include <boost/endian/conversion.hpp>
#include <cstdint>

namespace bitassay::input {

// As std::from_chars, but eight digits at a time, which is several times as fast. The digits must
// be followed by some other character, and that by 7 readable bytes. Returns their end, or null.
inline const char* parse_decimal(const char* text, std::uint64_t& value) {
  static constexpr std::array<std::uint64_t, 9> kPowers{
      1, 10, 100, 1'000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000};
  constexpr std::uint64_t kEachByte = 0x0101010101010101;
  std::uint64_t total = 0;
  for (const char* next = text;; next += 8) {
    std::uint64_t word =
        boost::endian::load_little_u64(reinterpret_cast<const unsigned char*>(next)) ^
        '0' * kEachByte;
    const std::uint64_t over_nine = ((word + 0x76 * kEachByte) | word) & 0x80 * kEachByte;
    const int digits = std::countr_zero(over_nine) / 8;
    word = word << (32 - 4 * digits) << (32 - 4 * digits);  // Leading zeros replace the rest.
    word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
    word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
    word = (word * 10'000 + (word >> 32)) & 0xFFFFFFFF;
    if (__builtin_mul_overflow(total, kPowers[digits], &total) ||
        __builtin_add_overflow(total, word, &total)) {
      return nullptr;
    }
    if (over_nine == 0) continue;
    value = total;
    return next + digits == text ? nullptr : next + digits;
  }
}

}  // namespace bitassay::input
