// Tests standard engines inside GoogleTest, as you might test your own.

#include <bitassay/bitassay.h>
#include <gtest/gtest.h>

#include <random>

TEST(Engine, PassesSp80022) {
  const auto source = bitassay::source_of(std::mt19937_64(7), "std::mt19937_64");
  const bitassay::Result result = bitassay::run(*source, {.sequences = 20});
  EXPECT_TRUE(result.verdict.passed) << bitassay::to_table(result);
}

TEST(Engine, IsLinear) {
  const auto source = bitassay::source_of(std::mt19937_64(7));
  EXPECT_FALSE(
      bitassay::run(*source, {.tests = {"BitComplexity"}, .span = 1 << 22}).verdict.passed);
}
