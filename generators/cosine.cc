#include "generators.h"
#include "network_values.h"

namespace bitassay::generators {

GeneratorKind cosine() {
  const auto open = [](std::uint64_t seed, Options& /*options*/) {
    return network_values({nn::Network(kPaperWidth), {}, {}}, Latent::kCosine, seed);
  };
  return {.name = "cosine",
          .summary = "weak: the WGAN paper's input, 36 floats to a cosine wave",
          .default_seed = 5489,
          .open = open};
}

}  // namespace bitassay::generators
