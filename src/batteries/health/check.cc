#include "batteries/health/check.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/stats/findings.h"

namespace bitassay::health {

// Without the cap, a constant input would have the chance 1 and could not be called stuck.
double Capture::chance_of(bool value) const {
  return std::clamp(double(value ? ones : bits - ones) / double(bits), 0.5, 0.9);
}

double Capture::likelier_chance() const { return std::max(chance_of(false), chance_of(true)); }

std::string Capture::place(std::uint64_t bit_offset) const {
  return stats::describe_place(run, bit_offset);
}

std::string Capture::position(std::uint64_t offset, std::uint64_t period) const {
  offset %= period;
  if (period == std::uint64_t(run.source.word_bits))
    return fmt::format("bit {} of each {}-bit word", period - 1 - offset, period);
  if (period == 8) return fmt::format("bit {} of each byte", 7 - offset);
  if (period % 8 != 0)
    return fmt::format("the bit at offset {} in each period of {} bits", offset,
                       with_commas(period));
  return fmt::format("bit {} of byte {} in each period of {} bytes", 7 - offset % 8,
                     with_commas(offset / 8), with_commas(period / 8));
}

std::string describe_length(std::uint64_t bits) {
  return bits % 8 == 0 ? count_of(bits / 8, "byte") : count_of(bits, "bit");
}

}  // namespace bitassay::health
