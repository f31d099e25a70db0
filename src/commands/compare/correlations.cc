#include "commands/compare/correlations.h"

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "core/bits/words.h"
#include "core/kernels/hamming.h"
#include "core/stats/distributions.h"

namespace bitassay::lots {
namespace {

using Words = std::span<const std::uint64_t>;

constexpr std::size_t kSourcesInTile = 8;  // They stay in the cache while the others go by.
constexpr std::size_t kPatternWords = 8;   // The longest lag at which a pattern is looked for.
constexpr double kPatternNoise = 5;        // In standard deviations.

// The normal score that is exceeded, on either side, that often.
double score_for(double p_value) {
  double score = 0;
  for (int halvings = 0; halvings < 24; ++halvings) {
    const double next = score + std::ldexp(16, -halvings);
    if (stats::normal_p_value(next) > p_value) score = next;
  }
  return score;
}

// The largest correlation of the bits with themselves, at any short lag.
double pattern_in(Words words, double share_of_ones) {
  const std::size_t lags = std::min(kPatternWords, words.size() / 4);
  if (lags == 0) return 0;
  std::vector<std::uint64_t> shifted(words.size() - 1);
  const Words head = words.first(words.size() - lags);
  const double by_chance = 2 * share_of_ones * (1 - share_of_ones) * 64 * double(head.size());
  double largest = 0;
  for (int shift = 1; shift <= 64; ++shift) {
    for (std::size_t i = 0; i < shifted.size(); ++i)
      shifted[i] = words[i] << 1 << (shift - 1) | words[i + 1] >> (64 - shift);
    for (std::size_t lag = 0; lag < lags; ++lag) {
      const std::uint64_t distance = kernels::hamming_distance(head, Words(shifted).subspan(lag));
      largest = std::max(largest, std::abs(1 - double(distance) / by_chance));
    }
  }
  return std::min(largest, 1.0);
}

struct Partner {
  double score = 0;
  std::size_t source = 0;

  void keep_stronger(const Partner& other) {
    if (other.score > score || (other.score == score && other.source < source)) *this = other;
  }
};

// One thread's part. It adds up to the same in any order.
struct PairTotals {
  std::vector<Partner> partners;
  HammingSpread spread{.least = 1};
  std::uint64_t differing = 0;
  std::uint64_t compared = 0;

  void merge(const PairTotals& other) {
    for (std::size_t i = 0; i < partners.size(); ++i) partners[i].keep_stronger(other.partners[i]);
    for (std::size_t i = 0; i < HammingSpread::kBins; ++i)
      spread.counts[i] += other.spread.counts[i];
    spread.bits = std::max(spread.bits, other.spread.bits);
    spread.pairs += other.spread.pairs;
    spread.least = std::min(spread.least, other.spread.least);
    spread.greatest = std::max(spread.greatest, other.spread.greatest);
    differing += other.differing;
    compared += other.compared;
  }

  void add(std::uint64_t bits, std::uint64_t distance) {
    constexpr double kLastBin = HammingSpread::kBins - 1;
    const double score = (2 * double(distance) - double(bits)) / std::sqrt(double(bits));
    ++spread.counts[std::size_t(
        std::clamp(score / HammingSpread::kBinWidth + (kLastBin + 1) / 2, 0.0, kLastBin))];
    const double share = double(distance) / double(bits);
    spread.bits = std::max(spread.bits, bits);
    ++spread.pairs;
    spread.least = std::min(spread.least, share);
    spread.greatest = std::max(spread.greatest, share);
    differing += distance;
    compared += bits;
  }
};

// Two sources' bits as a 2 x 2 table.
struct Contingency {
  std::uint64_t bits;
  std::uint64_t distance;
  std::uint64_t first_ones;
  std::uint64_t second_ones;

  [[nodiscard]] std::uint64_t both_ones() const {
    return (first_ones + second_ones - distance) / 2;
  }
  // These two are scaled by the square of `bits`.
  [[nodiscard]] double covariance() const {
    return double(bits * both_ones()) - double(first_ones * second_ones);
  }
  [[nodiscard]] double variances() const {
    return double(first_ones * (bits - first_ones)) * double(second_ones * (bits - second_ones));
  }
  [[nodiscard]] double coefficient() const { return covariance() / std::sqrt(variances()); }
  [[nodiscard]] double p_value() const {
    return stats::fisher_p_value(both_ones(), first_ones, second_ones - both_ones(),
                                 bits - first_ones);
  }
};

class Correlator {
 public:
  Correlator(std::span<const std::vector<std::uint64_t>> starts,
             std::span<const std::size_t> families, double level)
      : starts_(starts),
        families_(families),
        level_(level),
        pairs_(double(starts.size()) * double(starts.size() - 1) / 2),
        least_score_(score_for(level / pairs_)),
        patterns_(starts.size()) {
    for (const auto& start : starts) zeros_.resize(std::max(zeros_.size(), start.size()));
    for (const auto& start : starts) ones_.push_back(kernels::hamming_distance(start, zeros_));
  }

  std::vector<Correlation> find(HammingSpread& spread) {
    const std::size_t sources = starts_.size();
    PairTotals all{std::vector<Partner>(sources)};
    tbb::enumerable_thread_specific<PairTotals> parts(all);
    tbb::parallel_for(std::size_t{0}, divide_up(sources, kSourcesInTile), [&](std::size_t tile) {
      PairTotals& part = parts.local();
      const std::size_t begin = tile * kSourcesInTile;
      const std::size_t end = std::min(sources, begin + kSourcesInTile);
      for (std::size_t first = 0; first < end; ++first) {
        for (std::size_t second = std::max(begin, first + 1); second < end; ++second)
          look_at(first, second, part);
      }
    });
    for (const PairTotals& part : parts) all.merge(part);
    if (all.spread.pairs == 0) return {};
    spread = all.spread;
    spread.mean = double(all.differing) / double(all.compared);

    std::vector<Correlation> found;
    for (std::size_t source = 0; source < sources; ++source) {
      if (all.partners[source].score == 0) continue;
      const auto [first, second] = std::minmax(source, all.partners[source].source);
      const Contingency table = table_of(first, second);
      const double p_value = stats::bonferroni(pairs_, table.p_value());
      if (p_value > level_) continue;
      found.push_back({first, second, table.bits, table.distance, table.coefficient(), p_value});
    }
    return found;
  }

 private:
  [[nodiscard]] Contingency table_of(std::size_t first, std::size_t second) const {
    const std::size_t words = std::min(starts_[first].size(), starts_[second].size());
    const auto ones = [&](std::size_t source) {
      return starts_[source].size() == words
                 ? ones_[source]
                 : kernels::hamming_distance(starts_[source], Words(zeros_).first(words));
    };
    return {64 * words, kernels::hamming_distance(starts_[first], starts_[second]), ones(first),
            ones(second)};
  }

  void look_at(std::size_t first, std::size_t second, PairTotals& totals) {
    if (families_[first] == families_[second]) return;
    const Contingency table = table_of(first, second);
    if (table.bits == 0) return;
    totals.add(table.bits, table.distance);
    const auto bits = double(table.bits);
    const double covariance = table.covariance();
    if (covariance * covariance * bits <= least_score_ * least_score_ * table.variances()) return;
    const double score =
        (std::abs(table.coefficient()) - from_patterns(first, second)) * std::sqrt(bits);
    if (score < least_score_) return;
    totals.partners[first].keep_stronger({score, second});
    totals.partners[second].keep_stronger({score, first});
  }

  // Independent devices with one fault, such as a stuck line, agree where it shows. Each then also
  // agrees with itself a word later, and that bounds the correlation that the fault explains.
  double from_patterns(std::size_t first, std::size_t second) {
    double product = 1;
    bool any = false;
    for (const std::size_t source : {first, second}) {
      const double bits = 64 * double(starts_[source].size());
      Pattern& pattern = patterns_[source];
      std::call_once(pattern.once, [&] {
        pattern.strength = pattern_in(starts_[source], double(ones_[source]) / bits);
      });
      const double noise = kPatternNoise / std::sqrt(bits);
      any |= pattern.strength > noise;
      product *= std::max(pattern.strength, noise);
    }
    return any ? std::sqrt(product) : 0;
  }

  struct Pattern {
    std::once_flag once;
    double strength = 0;
  };

  std::span<const std::vector<std::uint64_t>> starts_;
  std::span<const std::size_t> families_;
  double level_;
  double pairs_;
  double least_score_;
  std::vector<Pattern> patterns_;
  std::vector<std::uint64_t> zeros_;
  std::vector<std::uint64_t> ones_;
};

}  // namespace

std::vector<Correlation> find_correlations(std::span<const std::vector<std::uint64_t>> starts,
                                           std::span<const std::size_t> families, double level,
                                           HammingSpread& spread) {
  return Correlator(starts, families, level).find(spread);
}

}  // namespace bitassay::lots
