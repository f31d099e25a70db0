#include "bitassay/engine_source.h"
#include "generators.h"
#include "twister.h"

namespace bitassay::generators {

GeneratorKind mt19937() {
  const auto open = [](std::uint64_t seed, Options& /*options*/) {
    return values_from({.width = 32}, seeded_twister(seed));
  };
  return {.name = "mt19937",
          .summary = "Mersenne Twister, seeded as std::mt19937 is",
          .default_seed = 5489,
          .open = open};
}

}  // namespace bitassay::generators
