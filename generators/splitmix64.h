#pragma once

#include <array>
#include <cstdint>

namespace bitassay::generators {

struct SplitMix64 {
  std::uint64_t state;

  std::uint64_t operator()() {
    std::uint64_t word = state += 0x9E3779B97F4A7C15;
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9;
    word = (word ^ word >> 27) * 0x94D049BB133111EB;
    return word ^ word >> 31;
  }
};

// How the authors of the xorshift family advise filling a state from a seed.
template <std::size_t kWords>
std::array<std::uint64_t, kWords> seed_state(std::uint64_t seed) {
  SplitMix64 next{seed};
  std::array<std::uint64_t, kWords> state{};
  for (std::uint64_t& word : state) word = next();
  return state;
}

}  // namespace bitassay::generators
