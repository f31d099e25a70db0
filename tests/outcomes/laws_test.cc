#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <random>

#include "batteries/outcomes/multinomial.h"
#include "bitassay/run.h"
#include "core/bits/memory_stream.h"

namespace bitassay::outcomes {
namespace {

TEST(Laws, ACallersValuesAreJudgedUnderItsLaw) {
  std::mt19937_64 engine(1);
  std::vector<std::uint64_t> stops(20'000);
  std::ranges::generate(stops, [&] { return std::min<std::uint64_t>(engine() % 8, 2); });
  const auto judge = [&](std::vector<double> weights) {
    const Law law{.last = 2, .labels = {"seven", "bar", "blank"}, .weights = std::move(weights)};
    return run(*bits_under(law, std::make_unique<MemoryValues>(stops)), {});
  };
  EXPECT_TRUE(judge({1, 1, 6}).verdict.passed);
  const Result wrong = judge({2, 1, 6});
  EXPECT_EQ(wrong.battery("outcomes")->passed, false);
  EXPECT_THAT(wrong.battery("outcomes")->rows[0].symptom, testing::HasSubstr("outcome seven came"));
}

TEST(Laws, EveryOrderOfADeckGivesEveryStringOfALengthEquallyOften) {
  std::vector<std::uint64_t> deck{0, 1, 2, 3, 4};
  std::map<std::uint64_t, std::map<int, int>> by_length;
  do {
    std::array<std::uint8_t, 2> bytes{};
    const auto size =
        bits_under({.last = 4, .draws = 5}, std::make_unique<MemoryValues>(deck))->read(bytes);
    ++by_length[size][bytes[0]];
  } while (std::ranges::next_permutation(deck).found);
  ASSERT_EQ(by_length.size(), 4);  // 120 = 64 + 32 + 16 + 8.
  for (const auto& [length, strings] : by_length) EXPECT_EQ(strings.size(), 1U << length);
}

// Over every outcome of 200 trials, so the far tail is checked too.
TEST(Multinomial, PValuesKeepTheirLevelWhereAClassIsRare) {
  constexpr std::uint64_t kTrials = 200;
  for (const std::array<double, 3> chances : {std::array{0.025, 0.1, 0.875}, {0.3, 0.3, 0.4}}) {
    std::map<double, std::array<double, 2>> rates{{1e-3, {}}, {1e-5, {}}, {1e-9, {}}};
    for (std::uint64_t a = 0; a <= kTrials; ++a) {
      for (std::uint64_t b = 0; a + b <= kTrials; ++b) {
        const std::array counts{a, b, kTrials - a - b};
        double log_chance = std::lgamma(kTrials + 1);
        for (std::size_t i = 0; i < 3; ++i)
          log_chance += double(counts[i]) * std::log(chances[i]) - std::lgamma(counts[i] + 1);
        if (log_chance < -35) continue;
        const std::array log_p{
            pearson_tests(counts, chances)->uneven.log_p,
            extreme_count_test(counts, chances, kTrials, [](std::size_t) { return ""; }).log_p};
        for (auto& [level, rate] : rates) {
          for (std::size_t i = 0; i < 2; ++i)
            rate[i] += double(log_p[i] <= std::log(level)) * std::exp(log_chance);
        }
      }
    }
    for (const auto& [level, rate] : rates) {
      EXPECT_THAT(rate, testing::Each(testing::AllOf(testing::Le(level), testing::Gt(level / 50))))
          << level;
    }
  }
}

}  // namespace
}  // namespace bitassay::outcomes
