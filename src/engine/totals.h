#pragma once

#include <cstdint>
#include <vector>

#include "engine/plan.h"

namespace bitassay::engine {

// What a set of sequences adds up to. Its size does not grow with them.
class Totals {
 public:
  explicit Totals(const Plan& plan);

  void add(const Outcomes& outcomes, std::uint64_t sequence);
  void merge(const Totals& other);
  // Writes the tallies and sums into a copy of the plan's blank result.
  void store(Result& result) const;

 private:
  const Result* blank_;
  std::uint64_t sequences_ = 0;
  std::vector<Tally> tallies_;
  std::vector<std::uint64_t> sums_;
};

}  // namespace bitassay::engine
