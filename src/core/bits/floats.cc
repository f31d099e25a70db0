#include "core/bits/floats.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "core/base/fail.h"
#include "core/bits/adapter.h"
#include "core/bits/words.h"

namespace bitassay {
namespace {

class UniformFloats final : public Adapter<ValueSource, ValueSource> {
 public:
  UniformFloats(std::unique_ptr<ValueSource> integers, int width) : Adapter(std::move(integers)) {
    type = {.width = width, .is_float = true};
    // Two 32-bit integers give 27 and 26 bits, as in Python and NumPy.
    const auto parts = divide_up(53, inner().type.width);
    for (std::uint64_t left = 53; left > 0; left -= shares_.back()) {
      shares_.push_back(int(divide_up(left, parts - shares_.size())));
    }
  }

  std::uint64_t read(std::span<std::uint64_t> out) override {
    integers_.resize(out.size() * shares_.size());
    out = out.first(inner().read(integers_) / shares_.size());
    const int width = inner().type.width;
    const std::uint64_t* integer = integers_.data();
    for (std::uint64_t& pattern : out) {
      std::int64_t numerator = 0;
      for (const int share : shares_) {
        numerator = numerator << share | std::int64_t(*integer++ >> (width - share));
      }
      pattern = std::bit_cast<std::uint64_t>(double(numerator) * 0x1p-53);
    }
    if (type.width == 32) {
      for (std::uint64_t& pattern : out) {
        pattern =
            std::bit_cast<std::uint32_t>(float(std::bit_cast<double>(pattern & ~low_bits(29))));
      }
    }
    return out.size();
  }

 private:
  std::vector<int> shares_;
  std::vector<std::uint64_t> integers_;
};

}  // namespace

double float_value(std::uint64_t pattern, int width) {
  if (width == 64) return std::bit_cast<double>(pattern);
  if (width == 32) return std::bit_cast<float>(std::uint32_t(pattern));
  const auto exponent = int(pattern >> 10 & 31);
  const auto mantissa = double(pattern & low_bits(10));
  double size = std::ldexp(mantissa + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
  if (exponent == 31) size = mantissa == 0 ? HUGE_VAL : NAN;
  return pattern >> 15 != 0 ? -size : size;
}

void check_finite(const ValueSource& values, std::span<const std::uint64_t> patterns) {
  const int width = values.type.width;
  const std::uint64_t exponent = low_bits(width - 1) & ~low_bits(mantissa_bits(width));
  // Only an exponent of all ones carries into the sign's place. This loop has no branch to slow it.
  std::uint64_t carries = 0;
  for (const std::uint64_t pattern : patterns)
    carries |= (pattern & exponent) + (exponent & -exponent);
  if (carries >> (width - 1) == 0) return;
  const auto bad = std::ranges::find_if(
      patterns, [&](std::uint64_t pattern) { return (pattern & exponent) == exponent; });

  fail("{}: {} is not a finite number; remove it, or check the format",
       values.locate(bad - patterns.begin()), float_value(*bad, width));
}

int find_grid(std::span<const std::uint64_t> patterns, int width) {
  std::map<int, std::size_t> by_last_place;
  for (const std::uint64_t pattern : patterns) {
    int exponent = 0;
    const double fraction = std::frexp(std::abs(float_value(pattern, width)), &exponent);
    if (fraction == 0) continue;
    ++by_last_place[53 - std::countr_zero(std::uint64_t(std::ldexp(fraction, 53))) - exponent];
  }
  if (patterns.size() < 100 || by_last_place.empty()) return 0;
  // On a grid, half of the values end at its finest place. Otherwise only the very smallest do.
  const auto [finest, count] = *by_last_place.rbegin();
  return 3 * count > patterns.size() ? std::max(finest, 0) : 0;
}

std::unique_ptr<ValueSource> uniform_floats(std::unique_ptr<ValueSource> integers, int width) {
  return std::make_unique<UniformFloats>(std::move(integers), width);
}

}  // namespace bitassay
