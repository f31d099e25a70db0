#include <gmock/gmock.h>

#include <cmath>

#include "bitassay/bitassay.h"
#include "support/samples.h"

namespace bitassay::testing {
namespace {

using ::testing::HasSubstr;
using Bytes = std::vector<std::uint8_t>;

Bytes good_bytes(std::size_t size) {
  Bytes bytes(size);
  open_source("chacha20:seed=1")->read(bytes);
  return bytes;
}

std::string timeless_json(Result result) {
  result.time = result.platform = "";
  return to_json(result);
}

TEST(Run, IsTheSameOnAnyThreadCountAndInstructionSet) {
  for (const auto& sizes : {std::pair{1'000'003 - 628, 5}, {1'001, 2'000}}) {
    Bytes bytes = good_bytes(700'000);
    std::copy_n(bytes.begin(), 50'000, bytes.begin() + 150'001);
    Settings settings{.bits = sizes.first,
                      .sequences = sizes.second,
                      .keep_p_values = sizes.second < 10,
                      .threads = 1};
    const std::string expected = timeless_json(run(*source_of_bytes(bytes), settings));
    at_each_simd_level([&] {
      settings.threads = settings.threads * 2 + 1;
      EXPECT_TRUE(timeless_json(run(*source_of_bytes(bytes), settings)) == expected);
    });
  }
}

TEST(Run, CutsSequencesBackToBack) {
  const PlainBits bits = random_bits(70'001, 3);
  const Bytes bytes = to_bytes(bits);
  for (const std::size_t n : {1, 7, 100, 1'001, 70'001}) {
    const Result result = run(
        *source_of_bytes(bytes),
        {.bits = n, .sequences = bits.size() / n, .tests = {"frequency"}, .keep_p_values = true});
    EXPECT_EQ(result.bits_left_over, 8 * bytes.size() - n * result.sequences);
    for (std::size_t i = 0; i < bits.size() / n; ++i) {
      double excess = 0;
      for (std::size_t j = 0; j < n; ++j) excess += 2 * bits[i * n + j] - 1;
      ASSERT_NEAR(result.rows[0].p_values[i].value().standard,
                  std::erfc(std::abs(excess) / std::sqrt(2 * n)), 1e-14);
    }
  }
}

TEST(Run, FailsDegenerateInputWithoutNaN) {
  for (const int byte : {0x00, 0xFF, 0x55, 0x33}) {
    for (const std::size_t size : {16, 125, 131'072}) {
      const Result result = run(*source_of_bytes(Bytes(size, byte)), {.keep_p_values = true});
      // 128 bits are too few to convict a pattern that is balanced in ones and in changes.
      if (size > 16 || byte != 0x33) EXPECT_FALSE(result.verdict.passed) << byte << " " << size;
      for (const Row& row : result.rows) {
        const PValue p = row.p_values[0].value_or(PValue{});
        ASSERT_TRUE(p.standard >= 0 && p.standard <= 1 && p.corrected >= 0 && p.corrected <= 1)
            << row.test;
      }
    }
  }
}

// Each test against a source with the flaw that it looks for, and against a good one.
TEST(Run, EachTestCatchesAFlawAndPassesAGoodSource) {
  Bytes linear = good_bytes(1 << 20);
  for (std::size_t i = 3; i < linear.size(); ++i) {
    if (i % 64 >= 3) linear[i] = linear[i - 1] ^ linear[i - 3];
  }
  for (const TestKind& kind : Catalog::built_in().tests) {
    if (kind.has_own_span) continue;  // tests/extended has these.
    const Settings settings{.sequences = 8, .tests = {kind.name}};
    const bool is_linear = kind.name == "Rank" || kind.name == "LinearComplexity";
    const auto flawed =
        is_linear ? source_of_bytes(linear)
                  : open_source(kind.name == "Frequency" ? "biased:p=0.502" : "correlated:r=0.4");
    const bool is_walk = kind.name == "CumulativeSums" || kind.name == "RandomExcursionsVariant";
    if (is_walk) {
      Bytes swings(1 << 20);
      for (std::size_t i = 0; i < swings.size(); ++i) swings[i] = i % 2 == 0 ? 0xFF : 0x00;
      EXPECT_FALSE(run(*source_of_bytes(swings), settings).verdict.passed) << kind.name;
    } else {
      EXPECT_FALSE(run(*flawed, settings).verdict.passed) << kind.name;
    }
    EXPECT_TRUE(run(*open_source("chacha20:"), settings).verdict.passed) << kind.name;
  }
}

TEST(Run, PlacesASourceThatDiesBriefly) {
  for (const int byte : {0x00, 0xFF, 0x55, 0xC6}) {
    Bytes bytes = good_bytes(20 << 17);
    std::fill_n(bytes.begin() + (13 << 17) + 999, 4'096, byte);
    const Verdict verdict = run(*source_of_bytes(bytes)).verdict;
    ASSERT_FALSE(verdict.passed);
    EXPECT_THAT(verdict.findings,
                ::testing::Contains(::testing::Field(&Finding::bit_offset, 13 << 20)));
  }
}

TEST(Run, FindsReplayAtAnyByteOffset) {
  for (const std::size_t size : {400, 30'000, 2'000'000}) {
    Bytes bytes = good_bytes(size);
    const Settings settings{.bits = std::min<std::size_t>(size, 100'000)};
    EXPECT_EQ(run(*source_of_bytes(bytes), settings).replay.value().repeated, 0U);
    std::copy_n(bytes.begin() + 3, size / 10, bytes.begin() + std::ptrdiff_t(size / 2 + 10));
    const Result result = run(*source_of_bytes(bytes), settings);
    ASSERT_FALSE(result.verdict.passed) << size;
    EXPECT_EQ(result.verdict.findings[0].test, "Replay");
    EXPECT_EQ(result.replay.value().repeat_offset - result.replay.value().first_offset,
              size / 2 + 7);
  }
}

TEST(Run, NamesAPatternThatIsTooFrequent) {
  Bytes bytes = good_bytes(40 << 17);
  for (std::size_t i = 0; i < bytes.size(); i += 500) {
    bytes[i] = 0;
    bytes[i + 1] |= 0x80;
  }
  const Verdict verdict =
      run(*source_of_bytes(bytes), {.tests = {"NonOverlappingTemplate"}}).verdict;
  ASSERT_FALSE(verdict.passed);
  EXPECT_THAT(verdict.findings[0].symptom,
              ::testing::MatchesRegex("pattern (000000001|100000000) is too frequent"));
}

TEST(Run, LowersAndSkipsForShortSequencesUnlessAsked) {
  const Result result = run(*open_source("pcg64:"), {.bits = 10'000, .sequences = 1});
  EXPECT_EQ(result.parameters.at("Serial.m"), 10);
  EXPECT_EQ(result.parameters.at("ApproximateEntropy.m"), 7);
  EXPECT_EQ(result.skipped.size(), 6U);
  EXPECT_FALSE(result.verdict.approximate);

  const Result asked =
      run(*open_source("pcg64:"), {.bits = 10'000, .sequences = 1, .tests = {"rank"}});
  EXPECT_THAT(asked.notes.at(0), HasSubstr("38,912"));
  EXPECT_TRUE(asked.verdict.approximate);
  EXPECT_THROW(run(*open_source("pcg64:"), {.bits = 10'000, .tests = {"Universal"}}), Error);
}

TEST(Run, EndsWhenProgressThrows) {
  const Settings settings{.sequences = kMaxSequences,
                          .on_progress = [](const Progress&) { throw std::logic_error("stop"); }};
  EXPECT_THROW(run(*open_source("pcg64:"), settings), std::logic_error);
}

TEST(ParseCount, ReadsWhatPeopleType) {
  for (const char* text : {"1048576", "1,048,576", "1_048_576", "2^20", "1.048576e6", "0x100000"}) {
    EXPECT_EQ(parse_count(text, "n"), 1'048'576U) << text;
  }
  for (const char* text :
       {"", "-1", "1.000", "1,5", "1e-2", "2^64", "1e30", "12 ", "ten", "nane"}) {
    EXPECT_THROW(parse_count(text, "n"), Error) << text;
  }
}

}  // namespace
}  // namespace bitassay::testing
