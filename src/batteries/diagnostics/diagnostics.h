#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "bitassay/bits.h"
#include "bitassay/diagnose.h"

// docs/diagnose.md has each one's formula. A p-value is exact, or errs on the large side.
namespace bitassay::diagnostics {

inline constexpr std::uint64_t kFewestValues = 100;

// At least kFewestValues values, which an ideal source draws uniformly from 0 to `last`.
struct Sample {
  std::span<const std::uint64_t> values;
  std::span<const std::uint64_t> sorted;
  std::uint64_t last = 0;
  BitView bits;

  [[nodiscard]] double size() const { return double(values.size()); }
  [[nodiscard]] double range() const { return double(last) + 1; }
};

Diagnostic histogram(const Sample& sample);
Diagnostic kolmogorov_smirnov(const Sample& sample);
Diagnostic entropy(const Sample& sample);
Diagnostic window_entropy(const Sample& sample);
Diagnostic autocorrelation(const Sample& sample);
Diagnostic spectrum(const Sample& sample);
Diagnostic bitmap(const Sample& sample);
Diagnostic next_bit(const Sample& sample);
Diagnostic complexity_profile(const Sample& sample);
Diagnostic cycle(const Sample& sample);

// Reads all that is left of a file after the sample, so that a source that died later is seen.
Diagnostic remainder(Source& source);

// The first bits from a seed. Empty if the generator refuses it.
using BitsFromSeed = std::function<std::vector<std::uint8_t>(std::uint64_t seed)>;
Diagnostic seed_avalanche(const BitsFromSeed& bits_from, std::uint64_t seed);
// The mapping's outputs have `width` bits each.
Diagnostic input_avalanche(const Mapping& mapping, int width);

}  // namespace bitassay::diagnostics
