#include <fmt/format.h>

#include <algorithm>

#include "batteries/diagnostics/diagnostics.h"
#include "core/base/text.h"
#include "core/kernels/complexity_profile.h"
#include "core/stats/class_probabilities.h"
#include "core/stats/distributions.h"
#include "learn/ml/classifiers.h"

namespace bitassay::diagnostics {
namespace {

constexpr std::uint64_t kBitsSeen = 20;
constexpr std::uint64_t kHeldOutTrials = 30'000;
constexpr std::uint64_t kMostTraining = 70'000;
constexpr std::uint64_t kLongestProfile = 10'000;

ml::Examples bits_and_next(BitView bits, std::uint64_t first, std::uint64_t count) {
  ml::Examples examples{{kBitsSeen}};
  for (std::uint64_t at = first; at < first + count; ++at) {
    for (std::uint64_t i = 0; i < kBitsSeen; ++i)
      examples.points.values.push_back(bits[at + i] ? 1 : -1);
    examples.labels.push_back(int(bits[at + kBitsSeen]));
  }
  return examples;
}

}  // namespace

// Each guess rests on earlier bits alone, so for an ideal source the hits are fair coins.
Diagnostic next_bit(const Sample& sample) {
  constexpr std::uint64_t kNeeded = kBitsSeen + 10'000 + kHeldOutTrials;
  if (sample.bits.size() < kNeeded) return {.detail = "needs " + count_of(kNeeded, "bit")};
  const std::uint64_t learned =
      std::min(kMostTraining, sample.bits.size() - kBitsSeen - kHeldOutTrials);
  ml::Examples training = bits_and_next(sample.bits, 0, learned);
  for (const int label : {0, 1}) {  // The fit needs both, even from a constant source.
    training.points.add(std::array<double, kBitsSeen>{});
    training.labels.push_back(label);
  }
  const ml::Examples trials = bits_and_next(sample.bits, learned, kHeldOutTrials);
  const auto counts =
      ml::confusion(ml::Logistic::fit(training, 1).chances(trials.points), trials.labels);
  const std::uint64_t hits = counts[0] + counts[3];
  const double share = double(hits) / kHeldOutTrials;
  return {.p_value = stats::fair_coin_p_value(hits, kHeldOutTrials),
          .value = share,
          .ideal = 0.5,
          .detail = fmt::format("{:.2f}% right: {} of {}", 100 * share, with_commas(hits),
                                with_commas(kHeldOutTrials))};
}

Diagnostic complexity_profile(const Sample& sample) {
  const std::uint64_t count = std::min(kLongestProfile, sample.bits.size());
  std::vector<std::uint64_t> words(count / 64 + 1);
  for (std::uint64_t i = 0; i < count; ++i)
    words[i / 64] |= std::uint64_t{sample.bits[i]} << i % 64;
  const auto profile = kernels::complexity_profile(words, count);
  Diagnostic found{.value = count == 0 ? 0.0 : profile.back(), .ideal = double(count) / 2};
  double least = 1;
  for (std::uint64_t length = 1; length <= count; ++length) {
    least = std::min(least,
                     stats::linear_complexity_p_value(std::int64_t(length), profile[length - 1]));
    if (length % (count / 400 + 1) == 0) found.plot.add(double(length), profile[length - 1]);
  }
  found.p_value = stats::bonferroni(double(count + 1), least);
  found.detail =
      fmt::format("{} in {}", with_commas(std::uint64_t(found.value)), count_of(count, "bit"));
  return found;
}

}  // namespace bitassay::diagnostics
