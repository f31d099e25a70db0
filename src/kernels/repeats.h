#pragma once

#include <cstdint>
#include <span>

namespace bitassay::kernels {

void sort(std::span<std::uint64_t> values);

// Sorts them, and counts those that equal the one before.
std::uint64_t count_repeats(std::span<std::uint64_t> values);

}  // namespace bitassay::kernels
