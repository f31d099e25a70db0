#pragma once

#include <boost/random/mersenne_twister.hpp>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

// The vectors that a learned generator is fed, made from 32-bit words (docs/models.md).
namespace bitassay::generators {

enum class Latent {
  kCosine,
  kWaves,
  kUniform,
  kNormal,
  kGiven,  // Each word is a float already.
};

std::optional<Latent> find_latent(const std::string& name);

// Whether each value is made from words of its own. words_per_value() and make_values() are only
// for those kinds.
inline bool is_by_value(Latent kind) {
  return kind == Latent::kUniform || kind == Latent::kNormal || kind == Latent::kGiven;
}
inline std::size_t words_per_value(Latent kind) { return kind == Latent::kNormal ? 2 : 1; }
// Makes nn::kTile values: the first that `words` gives, and every `stride`th after it.
void make_values(Latent kind, const std::uint32_t* words, std::size_t stride,
                 std::span<float> values);

// The words behind nn::kTile input vectors. Drawing them is serial, so it is kept apart from
// turning them into vectors, which any thread can do.
class LatentTile {
 public:
  LatentTile(Latent kind, std::size_t width);

  void draw(boost::random::mt19937& engine);
  // For a caller that supplies the words itself.
  std::span<std::uint32_t> words() { return words_; }
  void set_first(std::span<const std::uint32_t> words);
  // Fills an nn::kTile of vectors.
  void expand(std::span<float> tile) const;

 private:
  Latent kind_;
  std::size_t width_;
  std::vector<std::uint32_t> words_;  // Vector by vector.
};

}  // namespace bitassay::generators
