#pragma once

#include <functional>
#include <optional>

#include "base.h"
#include "latent.h"

// What a model is fed (docs/models.md).
namespace bitassay::generators {

// A stream of 32-bit words, and how they become vectors.
struct ModelInput {
  Latent latent;
  std::function<std::size_t(std::span<std::uint32_t>)> draw;  // It gives fewer only at its end.
  std::string origin;                                         // Where the words come from.
  std::vector<FileDigest> files = {};
};

// What the model takes.
struct InputType {
  std::size_t width = 1;    // Values in a vector.
  bool is_integer = false;  // Then each word is a value.
};

// False if `input` names a SOURCE.
bool is_built_in_input(const std::string& input);

ModelInput twister_input(Latent latent, std::uint64_t seed);
ModelInput open_input(const std::string& input, const std::optional<std::string>& base,
                      InputType type, std::uint64_t seed, OpenBase open_base);

// The vectors' values, for a kind that is_by_value().
std::unique_ptr<ValueSource> floats_of(ModelInput input, std::size_t width);
// The words themselves.
std::unique_ptr<ValueSource> words_of(ModelInput input);

}  // namespace bitassay::generators
