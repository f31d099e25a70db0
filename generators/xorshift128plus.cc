#include "bitassay/engine_source.h"
#include "generators.h"
#include "splitmix64.h"

namespace bitassay::generators {

GeneratorKind xorshift128plus() {
  const auto open = [](std::uint64_t seed, Options& /*options*/) {
    return values_from({.width = 64}, [s = seed_state<2>(seed)]() mutable {
      const std::uint64_t output = s[0] + s[1];
      const std::uint64_t older = s[0] ^ s[0] << 23;
      s = {s[1], older ^ older >> 18 ^ s[1] ^ s[1] >> 5};
      return output;
    });
  };
  return {.name = "xorshift128plus",
          .summary = "xorshift128+ (23, 18, 5), seeded through SplitMix64",
          .default_seed = 0,
          .open = open};
}

}  // namespace bitassay::generators
