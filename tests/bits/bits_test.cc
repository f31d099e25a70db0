#include <bit>
#include <map>

#include "bitassay/engine_source.h"
#include "bitassay/error.h"
#include "core/bits/floats.h"
#include "core/bits/memory_stream.h"
#include "support/samples.h"

namespace bitassay::testing {
namespace {

PlainBits bits_from(const std::vector<std::uint64_t>& values, ValueType type,
                    KeyValues options = {}) {
  auto source = std::make_unique<MemoryValues>(values);
  source->type = type;
  return drain(*bits_of(std::move(source), std::move(options)), 7);
}

TEST(BitVector, HoldsAnySliceAndReadsZerosPastIt) {
  const PlainBits bits = random_bits(300, 1);
  BitVector packed;
  for (std::size_t offset = 0; offset < 20; ++offset) {
    for (std::size_t size = 200; size-- > 0;) {
      packed.assign(to_bytes(bits), offset, size);
      for (std::size_t at = 0; at <= size; at += 1 + at % 5) {
        std::uint64_t word = 0;
        for (std::size_t i = at; i < at + 64; ++i)
          word = 2 * word + (i < size ? bits[offset + i] : 0);
        ASSERT_EQ(packed.view().word_at(at), word) << offset << " " << size << " " << at;
      }
    }
  }
  EXPECT_THROW(packed.assign(to_bytes(bits), 10, 300), Error);
}

TEST(Window, TakesAnyBitsInEitherOrder) {
  std::vector<std::uint64_t> values(2'051);
  std::ranges::generate(values, std::mt19937_64(2));
  for (int high = 0; high < 64; high += 3) {
    for (int low = 0; low <= high; low += 4) {
      PlainBits forward;
      PlainBits backward;
      for (const std::uint64_t value : values) {
        for (int bit = high; bit >= low; --bit) forward.push_back(int(value >> bit & 1));
        for (int bit = low; bit <= high; ++bit) backward.push_back(int(value >> bit & 1));
      }
      const std::string window = std::to_string(high) + ":" + std::to_string(low);
      ASSERT_EQ(bits_from(values, {}, {{"window", window}}), forward) << window;
      ASSERT_EQ(bits_from(values, {}, {{"window", window}, {"bit-order", "lsb"}}), backward)
          << window;
    }
  }
}

TEST(Window, FloatWindowsAreTheSameAtEitherWidth) {
  const float value = 0x1.2b3456p-2F;
  for (const auto& [pattern, width] :
       {std::pair{std::uint64_t{std::bit_cast<std::uint32_t>(value)}, 32},
        {std::bit_cast<std::uint64_t>(double{value}), 64}}) {
    const ValueType type{.width = width, .is_float = true};
    EXPECT_EQ(bits_from({pattern}, type, {{"window", "paper"}}), parse_bits("10110011"));
    EXPECT_EQ(bits_from({pattern}, type, {{"window", "fixed:10"}}), parse_bits("0100101011"));
    EXPECT_THROW(bits_from({pattern}, type), Error);
  }
}

TEST(Floats, HalfPrecision) {
  EXPECT_EQ(float_value(0x3C00, 16), 1);
  EXPECT_EQ(float_value(0xFBFF, 16), -65'504);
  EXPECT_EQ(float_value(0x0001, 16), 0x1p-24);
}

TEST(Floats, UniformOnesEndWithTheirIntegers) {
  const std::vector<std::uint64_t> words(7, 0x8000'0000);
  auto integers = std::make_unique<MemoryValues>(words);
  integers->type = {.width = 32};
  const auto floats = uniform_floats(std::move(integers), 64);
  std::vector<std::uint64_t> out(10);
  EXPECT_EQ(floats->read(out), 3U);  // Each takes two words.
  EXPECT_EQ(float_value(out[2], 64), 0.5 + 0x1p-28);
  EXPECT_EQ(floats->read(out), 0U);
}

// Over all pairs, each output of each length must come equally often.
TEST(Range, GivesExactlyUnbiasedBits) {
  for (const std::uint64_t range : {3, 5, 6, 10, 37}) {
    std::map<std::size_t, std::map<PlainBits, int>> by_length;
    for (std::uint64_t pair = 0; pair < range * range; ++pair) {
      const PlainBits bits = bits_from({pair / range, pair % range}, {.width = 6, .range = range});
      ++by_length[bits.size()][bits];
    }
    for (const auto& [length, outputs] : by_length) {
      EXPECT_EQ(outputs.size(), 1U << length);
      for (const auto& [bits, count] : outputs) EXPECT_EQ(count, 1);
    }
  }
}

TEST(Range, WorksPast64BitsAPair) {
  const std::uint64_t range = std::uint64_t{3}
                              << 60;  // 9 * 2^120 pairs: blocks of 2^123 and 2^120.
  PlainBits five(123);
  five[120] = five[122] = 1;
  EXPECT_EQ(bits_from({0, 5}, {.width = 62, .range = range}), five);
  EXPECT_EQ(bits_from({range - 1, range - 1}, {.width = 62, .range = range}), repeated({1}, 120));
}

}  // namespace
}  // namespace bitassay::testing
