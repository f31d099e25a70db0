#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bitassay {

// The levels among "baseline", "avx2" and "avx512" that this machine runs, lowest first.
std::vector<std::string> simd_levels();

// The level in use: the machine's best, unless BITASSAY_SIMD or cap_simd() lowered it.
std::string simd_level();

// Caps the kernels' instruction set for the whole process. Not to be called during a run.
void cap_simd(std::string_view level);

}  // namespace bitassay
