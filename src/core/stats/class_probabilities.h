#pragma once

#include <cstdint>
#include <vector>

// Exact distributions of what the tests count in a block of perfect bits, for any parameter.
namespace bitassay::stats {

// The longest run of ones is at most `shortest`, is each length after it, or is longer still.
std::vector<double> longest_run_classes(int block, int shortest, int classes);

// 0, 1, 2, 3, 4, or 5 and more of the offsets start `length` ones (Hamano and Kaneko).
std::vector<double> run_start_classes(int block, int length);

// A square matrix over GF(2) has this rank.
double rank_probability(int side, int rank);

double linear_complexity_probability(int block, int complexity);

// Twice the smaller tail of that distribution, at most 1.
double linear_complexity_p_value(std::int64_t bits, std::int64_t complexity);

// A cycle of the walk visits x 0, 1, 2, 3, 4, or 5 and more times.
std::vector<double> visit_classes(int x);

struct Moments {
  double mean = 0;
  double variance = 0;
};

// Of log2 of the gap between equal words of `width` bits.
Moments gap_logarithm_moments(int width);

}  // namespace bitassay::stats
