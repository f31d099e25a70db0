#pragma once

#include <cstdint>
#include <span>

namespace bitassay::stats {

// P(|Z| >= |z|) for a standard normal Z.
double normal_p_value(double z);

// P(X >= x) for a chi-square X: 1 for x <= 0, and 0 where it underflows.
double chi_square_p_value(double x, double degrees);

// Pearson's test of class counts. The probabilities are used as given, not renormalised.
double pearson_p_value(std::span<const std::uint64_t> counts,
                       std::span<const double> probabilities);

// ln P(X >= k) for X binomial with n trials of chance p. Exact while the tail is above 1e-300;
// beyond that Chernoff's upper bound, which still orders the evidence.
double log_binomial_tail(std::uint64_t k, std::uint64_t n, double p);

}  // namespace bitassay::stats
