#include "model_input.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/base/fail.h"
#include "core/bits/floats.h"
#include "core/bits/take_front.h"
#include "core/bits/words.h"
#include "learn/nn/network.h"
#include "twister.h"

namespace bitassay::generators {
namespace {

using Words = std::span<std::uint32_t>;

constexpr std::string_view kConstant = "constant";

// Vector k spells k, lowest digit first. Each value holds as few binary digits as give the vector
// 32, and no more than a float can.
ModelInput float_counter(std::size_t width) {
  const std::size_t digits = std::min<std::size_t>(divide_up(32, width), 24);
  const float scale = digits == 1 ? 1 : std::ldexp(1.F, -int(digits));
  return {Latent::kGiven,
          [=, vector = std::uint64_t{0}](Words words) mutable {
            for (std::size_t first = 0; first < words.size(); first += width) {
              std::uint64_t rest = vector++;
              for (std::uint32_t& word : words.subspan(first, width)) {
                word = std::bit_cast<std::uint32_t>(float(rest & low_bits(digits)) * scale);
                rest >>= digits;
              }
            }
            return words.size();
          },
          "a counter"};
}

ModelInput integer_counter() {
  return {Latent::kGiven,
          [next = std::uint32_t{0}](Words words) mutable {
            for (std::uint32_t& word : words) word = next++;
            return words.size();
          },
          "a counter"};
}

// `text` is what follows the name, with its colon.
ModelInput constant_input(std::string_view text, bool is_integer) {
  constexpr std::string_view kWhat = "V in input=constant:V";
  std::uint64_t word = is_integer ? 0 : std::bit_cast<std::uint32_t>(0.5F);
  if (!text.empty()) {
    word = is_integer ? parse_count(text.substr(1), kWhat)
                      : std::bit_cast<std::uint32_t>(float(parse_real(text.substr(1), kWhat)));
  }
  if (word > UINT32_MAX) fail("{} is {}; give at most {}", kWhat, word, UINT32_MAX);
  return {Latent::kGiven,
          [word](Words words) {
            std::ranges::fill(words, std::uint32_t(word));
            return words.size();
          },
          "a constant"};
}

ModelInput input_from(const Base& base, Latent latent) {
  if (base.bits) {
    return {latent, [bits = base.bits](Words words) { return read_words(*bits, words); }, base.name,
            base.files};
  }
  return {Latent::kGiven,
          [floats = base.floats, patterns = std::vector<std::uint64_t>()](Words words) mutable {
            patterns.resize(words.size());
            patterns.resize(floats->read(patterns));
            check_finite(*floats, patterns);
            std::ranges::transform(patterns, words.begin(), [&](std::uint64_t pattern) {
              return std::bit_cast<std::uint32_t>(float(float_value(pattern, floats->type.width)));
            });
            return patterns.size();
          },
          base.name, base.files};
}

bool is_constant(const std::string& input) {
  return std::string_view(input).substr(0, input.find(':')) == kConstant;
}

class WordValues final : public ValueSource {
 public:
  explicit WordValues(ModelInput input) : input_(std::move(input)) { type.width = 32; }

  std::uint64_t read(std::span<std::uint64_t> out) override {
    words_.resize(out.size());
    words_.resize(input_.draw(words_));
    std::ranges::copy(words_, out.begin());
    return words_.size();
  }
  [[nodiscard]] std::vector<FileDigest> files() const override { return input_.files; }

 private:
  ModelInput input_;
  std::vector<std::uint32_t> words_;
};

// In the order of their words, with none of a tile's transposing.
class FloatValues final : public ValueSource {
 public:
  FloatValues(ModelInput input, std::size_t width)
      : input_(std::move(input)),
        values_(divide_up(kValuesAtOnce, width) * width),
        words_(values_.size() * words_per_value(input_.latent)) {
    type = {.width = 32, .is_float = true, .block = width};
    words_.resize(words_.size() + 2 * nn::kTile);
  }

  std::uint64_t read(std::span<std::uint64_t> out) override {
    return take_refilling(unread_, out, [&] { refill(); });
  }
  [[nodiscard]] std::vector<FileDigest> files() const override { return input_.files; }

 private:
  static constexpr std::size_t kValuesAtOnce = 1 << 11;

  // A counter is drawn in whole vectors.
  void refill() {
    const std::size_t each = words_per_value(input_.latent);
    const std::size_t count = input_.draw(std::span(words_).first(each * values_.size())) / each;
    std::array<float, nn::kTile> tile{};
    for (std::size_t first = 0; first < count; first += tile.size()) {
      make_values(input_.latent, &words_[each * first], 1, tile);
      std::memcpy(&values_[first], tile.data(),
                  sizeof(float) * std::min(tile.size(), count - first));
    }
    unread_ = std::span(values_).first(count);
  }

  ModelInput input_;
  std::vector<std::uint32_t> values_;
  std::vector<std::uint32_t> words_;  // With room for a last tile that is not full.
  std::span<const std::uint32_t> unread_;
};

}  // namespace

bool is_built_in_input(const std::string& input) {
  return find_latent(input) || input == "counter" || is_constant(input);
}

ModelInput twister_input(Latent latent, std::uint64_t seed) {
  return {latent,
          [engine = BulkTwister(seed)](Words words) mutable {
            engine.fill(words);
            return words.size();
          },
          "mt19937"};
}

ModelInput open_input(const std::string& input, const std::optional<std::string>& base,
                      InputType type, std::uint64_t seed, OpenBase open_base) {
  if (const auto latent = find_latent(input)) {
    if (type.is_integer && latent != Latent::kUniform)
      fail("this model takes integers; give --input counter, constant, uniform or a SOURCE");
    return base ? input_from(open_base(*base, seed, false), *latent) : twister_input(*latent, seed);
  }
  if (base) fail("--input {} draws nothing from --base {}; leave one of them out", input, *base);
  if (input == "counter") return type.is_integer ? integer_counter() : float_counter(type.width);
  if (is_constant(input))
    return constant_input(std::string_view(input).substr(kConstant.size()), type.is_integer);
  try {
    return input_from(open_base(input, seed, !type.is_integer), Latent::kUniform);
  } catch (const Error& error) {
    fail("--input takes normal, uniform, cosine, counter, constant or a SOURCE: {}", error.what());
  }
}

std::unique_ptr<ValueSource> floats_of(ModelInput input, std::size_t width) {
  return std::make_unique<FloatValues>(std::move(input), width);
}

std::unique_ptr<ValueSource> words_of(ModelInput input) {
  return std::make_unique<WordValues>(std::move(input));
}

}  // namespace bitassay::generators
