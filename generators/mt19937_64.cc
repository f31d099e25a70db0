#include <boost/random/mersenne_twister.hpp>

#include "bitassay/engine_source.h"
#include "generators.h"

namespace bitassay::generators {

GeneratorKind mt19937_64() {
  const auto open = [](std::uint64_t seed, Options& /*options*/) {
    return values_from({.width = 64}, boost::random::mt19937_64(seed));
  };
  return {.name = "mt19937-64",
          .summary = "64-bit Mersenne Twister, seeded as std::mt19937_64 is",
          .default_seed = 5489,
          .open = open};
}

}  // namespace bitassay::generators
