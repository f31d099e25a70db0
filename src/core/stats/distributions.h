#pragma once

#include <cstdint>
#include <span>

namespace bitassay::stats {

// P(|Z| >= |z|) for a standard normal Z.
double normal_p_value(double z);

// P(X >= x) for a chi-square X: 1 for x <= 0, and 0 where it underflows.
double chi_square_p_value(double x, double degrees);

// Pearson's test of class counts. The probabilities are used as given, not renormalised.
double pearson_statistic(std::span<const std::uint64_t> counts,
                         std::span<const double> probabilities);
double pearson_p_value(std::span<const std::uint64_t> counts,
                       std::span<const double> probabilities);

// ln P(X >= k) for X binomial with n trials of chance p. Exact while the tail is above 1e-300;
// beyond that Chernoff's upper bound, which still orders the evidence.
double log_binomial_tail(std::uint64_t k, std::uint64_t n, double p);

// Chernoff's bound on that, which is quick at any size. It holds for negatively associated events
// too.
double log_chernoff_bound(std::uint64_t k, std::uint64_t n, double p);

// ln of Chernoff's bound on the tail beyond x, on either side, of a gamma distribution with
// scale 1. Half of it bounds a chi-square with `shape` degrees of freedom. It is also Agrawal's
// bound on the log-likelihood ratio of a multinomial with that many degrees.
double log_gamma_tail_bound(double x, double shape);

// Twice the smaller tail, at most 1.
double poisson_p_value(std::uint64_t count, double mean);
double fair_coin_p_value(std::uint64_t heads, std::uint64_t tosses);
// Fisher's exact test, likewise, that two samples have the same chance of a hit.
double fisher_p_value(std::uint64_t hits, std::uint64_t trials, std::uint64_t other_hits,
                      std::uint64_t other_trials);

// P(X >= count) for a Poisson X.
double poisson_tail(std::uint64_t count, double mean);

// P(sup |B| >= x) for a Brownian bridge B.
double kolmogorov_p_value(double x);

// The Kolmogorov-Smirnov test of `count` values, whose distribution has so many equally likely
// `outcomes`. With HUGE_VAL for those it suits a continuous distribution, and is conservative for
// any other.
double kolmogorov_smirnov_p_value(double distance, double count, double outcomes);

// The two-sided test that so many pairs of values, with Pearson's correlation r, are independent.
double correlation_p_value(double r, double pairs);

// Pearson's test that a table's rows and columns are independent. Empty ones do not count.
double independence_p_value(std::span<const std::uint32_t> cells, std::size_t columns);

// Bonferroni's correction of the least of several p-values, however they depend on one another.
inline double bonferroni(double comparisons, double p) {
  return p * comparisons < 1 ? p * comparisons : 1;
}

// The same for ln p. Fewer than one comparison count as one.
double log_bonferroni(double comparisons, double log_p);

}  // namespace bitassay::stats
