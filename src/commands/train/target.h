#pragma once

#include <functional>
#include <span>
#include <string>

#include "bitassay/catalog.h"

namespace bitassay::train {

// The values that a generator learns to imitate.
struct Target {
  std::function<void(std::span<float>)> draw;
  bool is_uniform = false;        // It is meant to be, so the battery can judge the outputs.
  bool in_unit_interval = false;  // So a sigmoid can reach all of it.
  float mean = 0;                 // Otherwise training sees (value - mean) / deviation.
  float deviation = 1;
  std::string identity = {};  // Differs if the values do.
};

// "uniform", "normal", "exponential", a distribution such as "gamma:2,1", or any source with
// values. Integers are scaled into [0, 1). A generator's stream is its own; otherwise `seed`
// chooses the draws.
Target open_target(const std::string& name, std::uint32_t seed, const Catalog& catalog);

}  // namespace bitassay::train
