#pragma once

#include "base.h"
#include "bitassay/catalog.h"

namespace bitassay::generators {

GeneratorKind mt19937();
GeneratorKind mt19937_64();
GeneratorKind pcg32();
GeneratorKind pcg64();
GeneratorKind xoshiro256pp();
GeneratorKind xoroshiro128plus();
GeneratorKind xorshift128plus();
GeneratorKind splitmix64();
GeneratorKind chacha20();
GeneratorKind aes_ctr();
GeneratorKind os();
GeneratorKind wgan(OpenBase open_base);
GeneratorKind wgan_fold(OpenBase open_base);
// A user's ONNX model. It cannot run without a file, so the catalog does not list it.
GeneratorKind onnx_model(OpenBase open_base);
GeneratorKind cosine();
GeneratorKind rns(OpenBase open_base);
GeneratorKind minstd();
GeneratorKind randu();
GeneratorKind drand48();
GeneratorKind lcg64();
GeneratorKind biased();
GeneratorKind correlated();

}  // namespace bitassay::generators
