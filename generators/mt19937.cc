#include <boost/random/mersenne_twister.hpp>

#include "base/fail.h"
#include "bitassay/engine_source.h"
#include "generators.h"

namespace bitassay::generators {

GeneratorKind mt19937() {
  const auto open = [](std::uint64_t seed, Options& /*options*/) {
    if (seed > UINT32_MAX) fail("mt19937's seed is {}; give 0 to {}", seed, UINT32_MAX);
    return values_from({.width = 32}, boost::random::mt19937(std::uint32_t(seed)));
  };
  return {.name = "mt19937",
          .summary = "Mersenne Twister, seeded as std::mt19937 is",
          .default_seed = 5489,
          .open = open};
}

}  // namespace bitassay::generators
