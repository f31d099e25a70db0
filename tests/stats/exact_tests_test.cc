#include <gtest/gtest.h>

#include <cmath>

#include "core/stats/class_probabilities.h"
#include "core/stats/distributions.h"

namespace bitassay::stats {
namespace {

TEST(ExactTests, TheGammaBoundIsAboveTheChiSquareTailOnEitherSide) {
  for (const double degrees : {1.0, 9.0, 255.0}) {
    for (const double x : {0.5 * degrees, 0.9 * degrees, 1.1 * degrees, 3 * degrees}) {
      const double upper = chi_square_p_value(x, degrees);
      EXPECT_GE(std::exp(log_gamma_tail_bound(x, degrees) / 2), x > degrees ? upper : 1 - upper);
    }
  }
  EXPECT_NEAR(log_gamma_tail_bound(4, 2), 2 * std::log(2.0) - 2, 1e-15);
}

// The expected values are SciPy's.
TEST(ExactTests, KnownAnswers) {
  EXPECT_NEAR(poisson_p_value(12, 4), 2 * 0.0009152291472700636, 1e-12);
  EXPECT_NEAR(poisson_p_value(0, 4), 2 * std::exp(-4), 1e-12);
  EXPECT_NEAR(fair_coin_p_value(15'018, 30'000), 0.84, 0.005);  // The RNS paper's next-bit test.
  EXPECT_NEAR(fisher_p_value(1, 10, 11, 14), 2 * 0.001379728092610052, 1e-12);
  EXPECT_NEAR(fisher_p_value(11, 14, 1, 10), 2 * 0.001379728092610052, 1e-12);
  EXPECT_NEAR(kolmogorov_p_value(1.3580986393225507), 0.05, 1e-9);
  // Chi-square 20/3 on one degree of freedom, with an empty row and column that must not count.
  const std::vector<std::uint32_t> cells{10, 0, 20, 0, 0, 0, 20, 0, 10};
  EXPECT_NEAR(independence_p_value(cells, 3), 0.009823274507519235, 1e-12);
}

TEST(ExactTests, ComplexityTailsAreSumsOfItsLaw) {
  for (const int bits : {20, 21}) {
    for (int complexity = 0; complexity <= bits; ++complexity) {
      double tail = 0;
      for (int other = 0; other <= bits; ++other) {
        if (2 * complexity <= bits ? other <= complexity : other >= complexity)
          tail += linear_complexity_probability(bits, other);
      }
      EXPECT_NEAR(linear_complexity_p_value(bits, complexity), std::min(1.0, 2 * tail),
                  std::ldexp(1.5, -bits))
          << complexity;
    }
  }
}

}  // namespace
}  // namespace bitassay::stats
