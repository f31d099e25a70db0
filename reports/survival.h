#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bitassay/compare.h"

namespace bitassay::reports {

// How far a source came in the battery that reads until it finds a failure.
struct Standing {
  std::size_t source = 0;  // Its place among the sources.
  std::string name;
  std::string battery;
  std::uint64_t bits = 0;  // Those read when it failed or ended.
  bool failed = false;
  // One more than the number of sources that came further. Empty for a source that passed, but on
  // less data than it took another to fail.
  std::optional<std::size_t> rank = std::nullopt;

  // "no failure up to 256 MiB" or "fails within 4 MiB".
  [[nodiscard]] std::string outcome() const;
};

// The best first. Empty unless that battery judged two sources or more.
std::vector<Standing> rank_by_survival(const Comparison& comparison);

}  // namespace bitassay::reports
