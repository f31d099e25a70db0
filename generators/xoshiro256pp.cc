#include <bit>

#include "bitassay/engine_source.h"
#include "generators.h"
#include "splitmix64.h"

namespace bitassay::generators {

GeneratorKind xoshiro256pp() {
  const auto open = [](std::uint64_t seed, Options& /*options*/) {
    return values_from({.width = 64}, [s = seed_state<4>(seed)]() mutable {
      const std::uint64_t output = std::rotl(s[0] + s[3], 23) + s[0];
      const std::uint64_t even = s[0] ^ s[2];
      const std::uint64_t odd = s[1] ^ s[3];
      s = {s[0] ^ odd, s[1] ^ even, even ^ s[1] << 17, std::rotl(odd, 45)};
      return output;
    });
  };
  return {.name = "xoshiro256pp",
          .summary = "xoshiro256++, seeded through SplitMix64",
          .default_seed = 0,
          .open = open};
}

}  // namespace bitassay::generators
