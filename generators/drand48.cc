#include <random>

#include "bitassay/engine_source.h"
#include "generators.h"

namespace bitassay::generators {

GeneratorKind drand48() {
  const auto open = [](std::uint64_t seed, Options& /*options*/) {
    std::linear_congruential_engine<std::uint64_t, 0x5DEECE66D, 0xB, 1ULL << 48> engine(
        std::uint64_t{std::uint32_t(seed)} << 16 | 0x330E);  // As srand48 seeds it.
    return values_from({.width = 32}, [engine]() mutable { return engine() >> 16; });
  };
  return {.name = "drand48",
          .summary = "weak: the top 32 bits of POSIX's 48-bit generator, as mrand48",
          .default_seed = 0,
          .open = open};
}

}  // namespace bitassay::generators
