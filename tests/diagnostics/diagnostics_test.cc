#include "batteries/diagnostics/diagnostics.h"

#include <gmock/gmock.h>

#include <map>

#include "bitassay/bitassay.h"

namespace bitassay {
namespace {

const Diagnostic& named(const Diagnosis& diagnosis, std::string_view name) {
  return diagnosis.diagnostics.at(
      std::ranges::find(diagnosis.diagnostics, name, &Diagnostic::name) -
      diagnosis.diagnostics.begin());
}

// 16-bit values: flaw(a good one, its place, the values so far).
using Flaw =
    std::function<std::uint64_t(std::uint64_t, std::size_t, const std::vector<std::uint64_t>&)>;

Diagnosis diagnose_flaw(Flaw flaw) {
  auto draw = [own = std::move(flaw), engine = std::mt19937(1),
               past = std::vector<std::uint64_t>()]() mutable {
    return past.emplace_back(own(engine() >> 16, past.size(), past) & 0xFFFF);
  };
  return diagnose(*bits_of(values_from({.width = 16}, std::move(draw))), {.count = 30'000});
}

TEST(Diagnostics, EachPassesAGoodSourceAndCatchesItsOwnFlaw) {
  const std::map<std::string, Flaw> flaws{
      {"Histogram", [](auto v, auto, auto&) { return v >> 10 == 9 ? v + 1'024 : v; }},
      {"KolmogorovSmirnov", [](auto v, auto, auto&) { return v - v / 40; }},
      {"Entropy", [](auto v, auto, auto&) { return v & ~1U; }},
      {"WindowEntropy", [](auto v, auto i, auto&) { return i / 60 == 200 ? v % 4 : v; }},
      {"Autocorrelation",
       [](auto v, auto i, auto& past) { return i > 7 && v % 16 == 0 ? past[i - 7] : v; }},
      {"Spectrum", [](auto v, auto i, auto&) { return i % 5 == 0 ? v - v / 4 : v; }},
      {"Bitmap", [](auto v, auto i, auto&) { return i % 8 == 3 ? v | 4 : v; }},
      {"NextBit", [](auto v, auto, auto&) { return (v & 0xF0FF) | (v >> 12) << 8; }},
      {"ComplexityProfile",
       [](auto v, auto i, auto& past) { return i > 30 ? past[i - 31] ^ past[i - 3] : v; }},
      {"Cycle", [](auto v, auto i, auto& past) { return i > 25'000 ? past[i - 12'345] : v; }}};
  const Diagnosis good = diagnose_flaw([](auto v, auto, auto&) { return v; });
  EXPECT_TRUE(good.passed);
  for (const auto& [name, flaw] : flaws) {
    EXPECT_GT(named(good, name).p_value.value(), 0.001) << name;
    EXPECT_TRUE(named(diagnose_flaw(flaw), name).failed) << name;
  }
  EXPECT_EQ(named(diagnose_flaw(flaws.at("Cycle")), "Cycle").value, 12'345);
}

TEST(Diagnostics, FindingsAreWordedAsWhatTheyAre) {
  const Diagnosis narrow = diagnose_flaw([](auto v, auto, auto&) { return v / 8; });
  EXPECT_THAT(named(narrow, "Histogram").detail, ::testing::HasSubstr("0.00 to 8."));
  const Diagnosis echo =
      diagnose_flaw([](auto v, auto i, auto& past) { return i >= 29'996 ? past[i - 5'000] : v; });
  EXPECT_EQ(named(echo, "Cycle").detail, "the last 4 values also came 5,000 earlier");
}

TEST(Diagnostics, AvalanchesTellAMixerFromNone) {
  const auto failed = [](const char* source, const char* name) {
    const Diagnostic found = named(diagnose(*open_source(source), {.count = 100}), name);
    EXPECT_TRUE(found.p_value) << source;
    return found.failed;
  };
  EXPECT_FALSE(failed("pcg64:", "SeedAvalanche"));
  EXPECT_TRUE(failed("randu:", "SeedAvalanche"));
  EXPECT_FALSE(failed("rns:", "InputAvalanche"));
  EXPECT_TRUE(failed("rns:stage=base", "InputAvalanche"));
}

// Only one pair of inputs from 0 to 512 differs in just the top bit.
TEST(Diagnostics, InputAvalancheEndsWhenFewInputsHaveTheTopBit) {
  for (const std::uint64_t last : {512, 514, 1'030}) {
    const Mapping identity{last,
                           [](std::uint64_t input) { return std::vector<std::uint64_t>{input}; }};
    EXPECT_NEAR(diagnostics::input_avalanche(identity, 11).value, 1.0 / 11, 1e-12) << last;
  }
}

// Of 300 samples, chance puts 15 below 0.05 with a deviation of 3.8. The continuous test would put
// nearly all of a die's there if it ignored ties, and nearly none if it only allowed for them.
TEST(Diagnostics, DiscreteValuesGiveHonestPValues) {
  std::mt19937_64 engine(1);
  for (const std::uint64_t range : {6, 20, 256, 10'000}) {
    std::array<int, 3> small{};
    for (int trial = 0; trial < 300; ++trial) {
      std::vector<std::uint64_t> values(1'000);
      for (std::uint64_t& value : values) value = engine() % range;
      std::ranges::sort(values);
      const diagnostics::Sample sample{values, values, range - 1, {}};
      small[0] += int(diagnostics::kolmogorov_smirnov(sample).p_value < 0.05);
      small[1] += int(diagnostics::entropy(sample).p_value < 0.05);
      small[2] += int(diagnostics::histogram(sample).p_value < 0.05);
    }
    EXPECT_THAT(small, ::testing::Each(::testing::AllOf(::testing::Ge(3), ::testing::Le(30))))
        << range;
  }
}

TEST(Diagnostics, TheIdealEntropyIsThatOfASampleOfThisSize) {
  const Diagnostic entropy =
      named(diagnose(*open_source("rns:domain=10000"), {.count = 1'000}), "Entropy");
  EXPECT_NEAR(entropy.ideal, 9.868, 0.0005);  // By simulation, with a deviation of 0.013.
  EXPECT_THAT(entropy.detail, ::testing::HasSubstr("+- 0.013"));
}

}  // namespace
}  // namespace bitassay
