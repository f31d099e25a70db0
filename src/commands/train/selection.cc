#include "commands/train/selection.h"

#include <oneapi/tbb/parallel_for.h>

#include <Eigen/LU>
#include <algorithm>
#include <bit>

#include "commands/train/fit.h"
#include "core/bits/floats.h"
#include "core/bits/words.h"
#include "network_values.h"

namespace bitassay::train {
namespace {

constexpr std::size_t kShortlist = 8;
constexpr int kTuningRounds = 7;
// How much of a network's output one measurement takes, in 32nds of the run to be passed.
constexpr std::uint64_t kLowEffort = 1;
constexpr std::uint64_t kMediumEffort = 12;
constexpr std::uint64_t kHighEffort = 64;
constexpr std::uint32_t kParts = 8;
constexpr std::size_t kBatch = 1 << 14;

// In standard deviations of one default sequence. Over s sequences they grow by sqrt(s).
struct Flaws {
  Eigen::Vector2d pooled;  // Too many ones, and too many changes: what the verdict adds up.
  double unevenness = 0;   // The mean excess of chi-square over the window's 256 values.

  // Twenty of unevenness begins to show in the tests of patterns.
  [[nodiscard]] double size() const { return pooled.squaredNorm() + std::pow(unevenness / 20, 2); }
};

class Validator {
 public:
  explicit Validator(std::string input) : input_(std::move(input)) {}

  // Each call takes streams that no earlier one saw.
  Flaws measure(const nn::Perceptron& network, std::uint64_t sequences) {
    const std::uint64_t batches =
        divide_up(std::max<std::uint64_t>(sequences, 1) * kDefaultBits / 8, kParts * kBatch);
    std::array<std::array<std::uint64_t, 256>, kParts> counts{};
    tbb::parallel_for(std::uint32_t{0}, kParts, [&](std::uint32_t part) {
      const auto source = outputs_of(nn::Network(network), input_, next_seed_ + part);
      std::vector<std::uint64_t> values(kBatch);
      for (std::uint64_t batch = 0; batch < batches; ++batch) {
        source->read(values);
        for (const std::uint64_t value : values)
          ++counts[part][value >> (mantissa_bits(32) - 12) & 0xFF];
      }
    });
    next_seed_ += kParts;

    const auto total = double(batches * kParts * kBatch);
    const double used = 8 * total / kDefaultBits;
    Flaws flaws{{0, 0}, -255 / used};
    for (unsigned byte = 0; byte < 256; ++byte) {
      double count = 0;
      for (const auto& part : counts) count += double(part[byte]);
      const Eigen::Vector2d excess(2 * std::popcount(byte) - 8,
                                   2 * std::popcount((byte ^ byte >> 1) & 0x7F) - 7);
      flaws.pooled += excess * count / (used * std::sqrt(kDefaultBits));
      flaws.unevenness += std::pow(count - total / 256, 2) / (total / 256) / used;
    }
    return flaws;
  }

 private:
  std::string input_;
  std::uint32_t next_seed_ = kFreshSeed + 1;
};

// Keeps the best of the networks that it measures.
class Search {
 public:
  Search(const Checkpoints& checkpoints, std::uint64_t sequences)
      : checkpoints_(checkpoints), validator_(checkpoints.input), sequences_(sequences) {}

  Flaws measure(const nn::Perceptron& network, std::uint64_t effort) {
    checkpoints_.on_progress(spent_, kLowEffort * checkpoints_.iterations.size() +
                                         kMediumEffort * (kShortlist + 6) +
                                         kHighEffort * (kTuningRounds - 2));
    spent_ += effort;
    return validator_.measure(network, sequences_ * effort / 32);
  }

  Flaws consider(const Selection& candidate, std::uint64_t effort) {
    Flaws flaws = measure(candidate.network, effort);
    if (flaws.size() + noise(effort) < least_) {
      least_ = flaws.size() + noise(effort);
      best = candidate;
    }
    return flaws;
  }

  // What sampling adds to a measured size. Counting it keeps a short measurement from winning by
  // luck.
  [[nodiscard]] double noise(std::uint64_t effort) const {
    return 2.0 * 32 / double(effort * sequences_);
  }

  Selection best;

 private:
  const Checkpoints& checkpoints_;
  Validator validator_;
  std::uint64_t sequences_;
  std::uint64_t spent_ = 0;
  double least_ = HUGE_VAL;
};

Selection with_gain(Selection selection, double gain, double offset) {
  selection.gain = gain;
  selection.offset = offset;
  nn::Dense& last = selection.network.layers.back();
  for (float& weight : last.weights) weight = float(gain * weight);
  for (float& bias : last.bias) bias = float(gain * bias + offset);
  return selection;
}

// The two directions are a plain stretch of the output's logits, and a narrowing with a shift that
// leaves their upper tail in place. The first moves mainly the ones, and the second the changes.
Selection tuned(Selection selection, const Eigen::Vector2d& step) {
  return with_gain(std::move(selection), 1 + 0.06 * step[0] - 0.15 * step[1], 0.6 * step[1]);
}

struct Probe {
  Eigen::Vector2d step;
  Eigen::Vector2d pooled;
  std::uint64_t effort;
};

// Where a plane through the probes is zero. The longer and the nearer a probe, the more it counts.
Eigen::Vector2d find_zero(const std::vector<Probe>& probes, const Eigen::Vector2d& near) {
  Eigen::Matrix3d moments = Eigen::Matrix3d::Zero();
  Eigen::Matrix<double, 2, 3> products = Eigen::Matrix<double, 2, 3>::Zero();
  for (const auto& [step, pooled, effort] : probes) {
    const Eigen::Vector3d terms(step[0], step[1], 1);
    const double weight = double(effort) / (1 + 4 * (step - near).squaredNorm());
    moments += weight * terms * terms.transpose();
    products += weight * pooled * terms.transpose();
  }
  const Eigen::Matrix<double, 2, 3> plane = products * moments.inverse();
  return -plane.leftCols<2>().inverse() * plane.col(2);
}

void tune(const Selection& start, Search& search) {
  std::vector<Probe> probes;
  for (const Eigen::Vector2d& step :
       std::array<Eigen::Vector2d, 4>{{{1, 0}, {-1, 0}, {0, 1.5}, {0, -1.5}}}) {
    probes.push_back(
        {step, search.measure(tuned(start, step).network, kMediumEffort).pooled, kMediumEffort});
  }
  Eigen::Vector2d step(0, 0);
  for (int round = 0; round < kTuningRounds; ++round) {
    const std::uint64_t effort = round < 2 ? kMediumEffort : kHighEffort;
    probes.push_back({step, search.consider(tuned(start, step), effort).pooled, effort});
    step = find_zero(probes, step);
    if (!(step.norm() < 4)) return;  // Too far for a plane to hold, or there is no slope.
  }
  // The plane draws on all the probes, so its zero is better than the luckiest of them.
  if (search.best.iterations == start.iterations) search.best = tuned(start, step);
}

}  // namespace

Selection select_for_bits(const Checkpoints& checkpoints, std::uint64_t sequences, bool tunes) {
  Search search(checkpoints, sequences);
  std::vector<std::pair<double, std::uint64_t>> ranked;
  for (const std::uint64_t iteration : checkpoints.iterations) {
    ranked.emplace_back(search.measure(checkpoints.load(iteration), kLowEffort).unevenness,
                        iteration);
  }
  std::ranges::sort(ranked);
  ranked.resize(std::min(kShortlist, ranked.size()));

  std::vector<std::uint64_t> shortlist;
  std::vector<nn::Perceptron> networks;
  for (const auto& [unevenness, iteration] : ranked) {
    shortlist.push_back(iteration);
    search.consider({networks.emplace_back(checkpoints.load(iteration)), {iteration}},
                    kMediumEffort);
  }
  std::ranges::sort(shortlist);
  // Training takes the excess of ones through zero, but the excess of changes is seldom zero just
  // then, at any checkpoint or mean of checkpoints. Zeroing both takes a second parameter.
  if (tunes) tune({nn::mean(networks), shortlist}, search);
  return search.best;
}

// Training widens each output until the critic sees no unevenness in a batch, but a run detects far
// smaller unevenness. A gain of three leaves only every third harmonic of what is uneven.
Selection select_folded(const Checkpoints& checkpoints, bool tunes) {
  constexpr double kGain = 3;
  const std::uint64_t last = checkpoints.iterations.back();
  return with_gain({checkpoints.load(last), {last}}, tunes ? kGain : 1, 0);
}

Selection select_for_fit(const Checkpoints& checkpoints, std::span<const float> target) {
  const std::vector<std::uint64_t>& iterations = checkpoints.iterations;
  std::vector<double> distances;
  for (const std::uint64_t iteration : iterations) {
    checkpoints.on_progress(distances.size(), iterations.size());
    const std::vector<float> outputs = sorted_outputs(
        checkpoints.load(iteration), checkpoints.input, kFreshSeed + 1, target.size());
    distances.push_back(kolmogorov_smirnov(outputs, target).distance);
  }
  const std::uint64_t best = iterations[std::ranges::min_element(distances) - distances.begin()];
  return {checkpoints.load(best), {best}};
}

std::unique_ptr<ValueSource> outputs_of(nn::Network network, const std::string& input,
                                        std::uint32_t seed) {
  auto fed = generators::open_input(input, std::nullopt, {network.inputs()}, seed, nullptr);
  return generators::network_values({std::move(network), {}, {}}, std::move(fed));
}

std::vector<float> sorted_outputs(const nn::Perceptron& network, const std::string& input,
                                  std::uint32_t seed, std::size_t count) {
  const auto source = outputs_of(nn::Network(network), input, seed);
  std::vector<std::uint64_t> vector(network.layers.back().bias.size());
  std::vector<float> values(count);
  for (std::size_t i = 0; i < values.size(); ++i) {
    source->read(vector);
    check_finite(*source, vector);
    values[i] = std::bit_cast<float>(std::uint32_t(vector[i % vector.size()]));
  }
  std::ranges::sort(values);
  return values;
}

}  // namespace bitassay::train
