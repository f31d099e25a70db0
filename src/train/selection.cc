#include "train/selection.h"

#include <oneapi/tbb/parallel_for.h>

#include <Eigen/LU>
#include <algorithm>
#include <bit>

#include "bits/floats.h"
#include "bits/words.h"
#include "network_values.h"
#include "train/fit.h"

namespace bitassay::train {
namespace {

constexpr std::size_t kShortlist = 16;
constexpr int kBlendRounds = 6;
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
  explicit Validator(generators::Latent latent) : latent_(latent) {}

  // Each call takes streams that no earlier one saw.
  Flaws measure(const nn::Perceptron& network, std::uint64_t sequences) {
    const std::uint64_t batches =
        divide_up(std::max<std::uint64_t>(sequences, 1) * kDefaultBits / 8, kParts * kBatch);
    std::array<std::array<std::uint64_t, 256>, kParts> counts{};
    tbb::parallel_for(std::uint32_t{0}, kParts, [&](std::uint32_t part) {
      const auto source =
          generators::network_values({nn::Network(network), {}, {}}, latent_, next_seed_ + part);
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
  generators::Latent latent_;
  std::uint32_t next_seed_ = kFreshSeed + 1;
};

}  // namespace

// As training goes on, both pooled flaws drift through zero, but not at the same checkpoint. Near
// there they are almost linear in the weights, so some weighted mean of checkpoints has neither.
Selection select_for_bits(const Checkpoints& checkpoints, std::uint64_t sequences) {
  Validator validator(checkpoints.latent);
  const std::size_t kept = std::min(kShortlist, checkpoints.iterations.size());
  std::uint64_t done = 0;
  // Effort is in 32nds of the run to be passed.
  const auto measure = [&](const nn::Perceptron& network, std::uint64_t effort) {
    checkpoints.on_progress(done, checkpoints.iterations.size() + 8 * kept + 96 * kBlendRounds);
    done += effort;
    return validator.measure(network, sequences * effort / 32);
  };

  std::vector<std::pair<double, std::uint64_t>> ranked;
  for (const std::uint64_t iteration : checkpoints.iterations) {
    ranked.emplace_back(measure(checkpoints.load(iteration), 1).unevenness, iteration);
  }
  std::ranges::sort(ranked);
  ranked.resize(kept);
  std::ranges::sort(ranked, {}, [](const auto& entry) { return entry.second; });

  Selection best;
  double least = HUGE_VAL;
  std::vector<std::uint64_t> shortlist;
  std::vector<nn::Perceptron> networks;
  Eigen::Matrix2Xd pooled(2, kept);
  // What sampling adds to a measured size, so that a short look does not win by luck.
  const auto noise = [&](double effort) { return 2 * 32 / (effort * double(sequences)); };
  for (const auto& [unevenness, iteration] : ranked) {
    const Flaws flaws = measure(networks.emplace_back(checkpoints.load(iteration)), 8);
    pooled.col(std::ssize(shortlist)) = flaws.pooled;
    shortlist.push_back(iteration);
    if (flaws.size() + noise(8) >= least) continue;
    least = flaws.size() + noise(8);
    best = {networks.back(), {iteration}, {1}};
  }

  // The most even shares whose mean flaws are `aim`. Each round moves the aim by what it missed.
  const Eigen::Vector2d mean = pooled.rowwise().mean();
  const Eigen::Matrix2Xd spread = pooled.colwise() - mean;
  const Eigen::Matrix2d inverse =
      (spread * spread.transpose() + noise(8) * Eigen::Matrix2d::Identity()).inverse();
  Eigen::Vector2d aim(0, 0);
  for (int round = 0; round < kBlendRounds && kept > 2; ++round) {
    const Eigen::VectorXd offsets = spread.transpose() * inverse * (aim - mean);
    if (offsets.cwiseAbs().sum() > 4) break;  // Too far outside the checkpoints to be linear.
    std::vector<double> shares;
    for (const double offset : offsets) shares.push_back(1 / double(kept) + offset);
    const nn::Perceptron network = nn::blend(networks, shares);
    const Flaws flaws = measure(network, 96);
    aim -= flaws.pooled;
    if (flaws.size() + noise(96) >= least) continue;
    least = flaws.size() + noise(96);
    best = {network, shortlist, shares};
    if (flaws.pooled.squaredNorm() < noise(96)) break;
  }
  return best;
}

Selection select_for_fit(const Checkpoints& checkpoints, std::span<const float> target) {
  const std::vector<std::uint64_t>& iterations = checkpoints.iterations;
  std::vector<double> distances;
  for (const std::uint64_t iteration : iterations) {
    checkpoints.on_progress(distances.size(), iterations.size());
    distances.push_back(
        measure_fit(checkpoints.load(iteration), checkpoints.latent, kFreshSeed + 1, target)
            .distance);
  }
  const std::uint64_t best = iterations[std::ranges::min_element(distances) - distances.begin()];
  return {checkpoints.load(best), {best}, {1}};
}

Fit measure_fit(const nn::Perceptron& network, generators::Latent latent, std::uint32_t seed,
                std::span<const float> target) {
  const auto source = generators::network_values({nn::Network(network), {}, {}}, latent, seed);
  std::vector<std::uint64_t> vector(network.layers.back().bias.size());
  std::vector<float> values(target.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    source->read(vector);
    check_finite(*source, vector);
    values[i] = std::bit_cast<float>(std::uint32_t(vector[i % vector.size()]));
  }
  std::ranges::sort(values);
  return kolmogorov_smirnov(values, target);
}

}  // namespace bitassay::train
