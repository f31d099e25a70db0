#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "bitassay/law.h"

namespace bitassay::outcomes {

// The possible outcomes, cut into classes of neighbours.
struct Classes {
  std::vector<double> chances;
  std::vector<std::uint64_t> starts;      // The first outcome of each.
  std::vector<std::uint32_t> of_finer{};  // After merged(): where each of the finer classes went.

  [[nodiscard]] std::size_t size() const { return chances.size(); }
  [[nodiscard]] std::string name(std::size_t index, const Law& law) const;
  // At most `most` classes, of about equal chance. Two or more classes never merge into just one.
  [[nodiscard]] Classes merged(std::size_t most) const;
  // These classes' counts, from those of the finer classes that they were merged from.
  [[nodiscard]] std::vector<std::uint64_t> add_up(std::span<const std::uint64_t> finer) const;
};

// A class for each outcome, without its last `shift` bits.
Classes cells_of(const Law& law, int shift);

}  // namespace bitassay::outcomes
