#include <random>

#include "bitassay/engine_source.h"
#include "generators.h"

namespace bitassay::generators {

GeneratorKind minstd() {
  const auto open = [](std::uint64_t seed, Options& /*options*/) {
    return values_from({.width = 31}, std::minstd_rand(seed));
  };
  return {.name = "minstd",
          .summary = "weak: x = 48271 x mod 2^31 - 1, as std::minstd_rand",
          .default_seed = 1,
          .open = open};
}

}  // namespace bitassay::generators
