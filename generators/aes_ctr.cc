#include "generators.h"
#include "keystream.h"

namespace bitassay::generators {

GeneratorKind aes_ctr() {
  const auto open = [](std::uint64_t seed, Options& /*options*/) {
    return keystream(Cipher::kAes128, seed);
  };
  return {.name = "aes-ctr",
          .summary = "AES-128 in counter mode, with the seed as its key",
          .default_seed = 0,
          .open = open};
}

}  // namespace bitassay::generators
