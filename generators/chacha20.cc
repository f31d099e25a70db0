#include "generators.h"
#include "keystream.h"

namespace bitassay::generators {

GeneratorKind chacha20() {
  const auto open = [](std::uint64_t seed, Options& /*options*/) {
    return keystream(Cipher::kChaCha20, seed);
  };
  return {.name = "chacha20",
          .summary = "ChaCha20's keystream, with the seed as its key",
          .default_seed = 0,
          .open = open};
}

}  // namespace bitassay::generators
