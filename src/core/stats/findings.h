#pragma once

#include <cstddef>
#include <cstdint>

#include "bitassay/result.h"

// Puts evidence into words. The verdict fills in each finding's p-value.
namespace bitassay::stats {

// Too many, or too few, of the row's p-values are below kCuts[cut].
Finding describe(const Row& row, std::size_t cut, bool too_many, std::uint64_t sequence_bits);
Finding describe(const BatteryResult& battery, const Evidence& row);
// `row` is the first row of the sum's test.
Finding describe(const PooledSum& sum, const Row& row);

// "50.10% ones, 65 standard deviations high".
std::string describe_share(std::uint64_t count, std::uint64_t trials, std::string_view things);

// "byte 5,000 of capture.bin", for a place in a run's input.
std::string describe_place(const Result& run, std::uint64_t bit_offset);

// A mean, for "where chance gives ...".
std::string describe_mean(double count);

}  // namespace bitassay::stats
