#include "splitmix64.h"
#include "bitassay/engine_source.h"
#include "generators.h"

namespace bitassay::generators {

GeneratorKind splitmix64() {
  const auto open = [](std::uint64_t seed, Options& /*options*/) {
    return values_from({.width = 64}, SplitMix64{seed});
  };
  return {.name = "splitmix64",
          .summary = "SplitMix64, as in Java's SplittableRandom",
          .default_seed = 0,
          .open = open};
}

}  // namespace bitassay::generators
