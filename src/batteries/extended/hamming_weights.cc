#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "batteries/extended/class_tuples.h"
#include "core/kernels/unit_weights.h"
#include "core/stats/distributions.h"

namespace bitassay::extended {
namespace {

constexpr const char* kDependentWeights =
    "the number of ones in a word is off, or depends on the words before it, as in a sparse linear "
    "recurrence or a chaotic map";

double chance_of_fewer_ones(int ones, int width) {
  return std::exp(stats::log_binomial_tail(width - ones + 1, width, 0.5));
}

// A light word has fewer ones than this, and a heavy one fewer zeros: as near to thirds as can be.
int light_limit(int width) {
  int light = 1;
  while (chance_of_fewer_ones(light, width) + chance_of_fewer_ones(light + 1, width) < 2.0 / 3)
    ++light;
  return light;
}

std::array<double, 3> weight_class_chances(int width) {
  const double tail = chance_of_fewer_ones(light_limit(width), width);
  return {tail, 1 - 2 * tail, tail};
}

// After Blackman and Vigna: words are light, middling or heavy.
class WeightTuples final : public ClassTuples {
 public:
  WeightTuples(View view, std::size_t bytes, int bits)
      : ClassTuples({std::move(view), bytes, bits}, weight_class_chances(bits), kDependentWeights),
        light_(light_limit(bits)) {}

 private:
  void classify(Bytes bytes, std::vector<std::uint32_t>& classes) const override {
    kernels::weigh_units(bytes, units.bytes, classes);
    const int light = light_;
    const int heavy = units.bits - light_;
    for (std::uint32_t& weight : classes)
      weight = int(int(weight) >= light) + int(int(weight) > heavy);
  }

  int light_;
};

// After Doty-Humphrey: whether blocks of 8, 16, 32 and so on bytes are heavy, given the 11 before.
// A block's own first bit breaks a tie, so that its complement gives the other answer.
class WeightPyramid final : public Counter {
 public:
  void count(Piece& piece) override {
    constexpr std::size_t kMostAnswers = 4'096;
    auto& weights = piece.scratch.workspace<std::vector<std::uint32_t>>();
    kernels::weigh_units(piece.bytes, 8, weights);
    for (std::size_t level = 0; level < levels_.size() && weights.size() >= kAnswers; ++level) {
      const std::size_t block = 8 << level;
      std::uint32_t* cells = levels_[level].cells();
      std::uint32_t answers = 0;
      for (std::size_t i = 0, end = std::min(weights.size(), kMostAnswers); i < end; ++i) {
        answers =
            2 * answers + std::uint32_t(2 * weights[i] + (piece.bytes[i * block] & 1) > 8 * block);
        if (i + 1 >= kAnswers) ++cells[answers & low_bits(kAnswers)];
      }
      for (std::size_t i = 0; i < weights.size() / 2; ++i)
        weights[i] = weights[2 * i] + weights[2 * i + 1];
      weights.resize(weights.size() / 2);
    }
  }

  [[nodiscard]] Observation judge() const override {
    Observation seen;
    for (std::size_t level = 0; level < levels_.size(); ++level)
      seen.keep_stronger(observation_of(levels_[level].judge(),
                                        fmt::format("12 blocks of {} bytes", 8 << level),
                                        kDependentWeights));
    seen.log_p = among(double(levels_.size()), seen.log_p);
    return seen;
  }

  void transfer(Archive& archive) override {
    for (CoinTable& level : levels_) archive(level);
  }

 private:
  static constexpr std::size_t kAnswers = 12;

  std::vector<CoinTable> levels_ = std::vector(10, CoinTable(kAnswers, 1));
};

}  // namespace

void add_hamming_weights(Probes& probes) {
  for (const int bytes : {8, 4, 2, 1})
    probes.add<WeightTuples>({bytes >= 4 ? 16U : 32U}, View{}, bytes, 8 * bytes);
  if (const View words = probes.unpacked(); !words.layout.is_regular())
    probes.add<WeightTuples>({16}, words, words.unit(), words.layout.width);
  for (const View& view : probes.slices()) probes.add<WeightTuples>(view.share(), view, 1, 8);
  probes.add<WeightPyramid>({16});
}

}  // namespace bitassay::extended
