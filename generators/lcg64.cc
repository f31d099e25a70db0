#include <random>

#include "bitassay/engine_source.h"
#include "generators.h"

namespace bitassay::generators {

GeneratorKind lcg64() {
  const auto open = [](std::uint64_t seed, Options& /*options*/) {
    std::linear_congruential_engine<std::uint64_t, 6364136223846793005, 1442695040888963407, 0>
        engine(seed);
    return values_from({.width = 32}, [engine]() mutable { return engine() >> 32; });
  };
  return {.name = "lcg64",
          .summary = "weak: the top 32 bits of Knuth's 64-bit MMIX generator",
          .default_seed = 0,
          .open = open};
}

}  // namespace bitassay::generators
