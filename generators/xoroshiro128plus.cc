#include <bit>

#include "bitassay/engine_source.h"
#include "generators.h"
#include "splitmix64.h"

namespace bitassay::generators {

GeneratorKind xoroshiro128plus() {
  const auto open = [](std::uint64_t seed, Options& /*options*/) {
    return values_from({.width = 64}, [s = seed_state<2>(seed)]() mutable {
      const std::uint64_t output = s[0] + s[1];
      const std::uint64_t mixed = s[0] ^ s[1];
      s = {std::rotl(s[0], 24) ^ mixed ^ mixed << 16, std::rotl(mixed, 37)};
      return output;
    });
  };
  return {.name = "xoroshiro128plus",
          .summary = "xoroshiro128+ (24, 16, 37), seeded through SplitMix64",
          .default_seed = 0,
          .open = open};
}

}  // namespace bitassay::generators
