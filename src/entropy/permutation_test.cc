#include "entropy/permutation_test.h"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "entropy/shuffle.h"

namespace bitassay::entropy {
namespace {

constexpr std::uint32_t kShuffles = 10'000;
// A statistic fails unless more shuffles than this reach it from each side.
constexpr std::uint32_t kTail = 5;
// A statistic that lies kHopelessDistance standard deviations from the mean of kShufflesToGauge or
// more shuffles will not be reached by the remaining ones.
constexpr double kHopelessDistance = 20;
constexpr std::uint32_t kShufflesToGauge = 50;

// How far shuffles lie from the original, by Welford's running sums.
struct Spread {
  double count = 0;
  double mean = 0;
  double squares = 0;

  void add(double difference) {
    const double step = difference - mean;
    mean += step / ++count;
    squares += step * (difference - mean);
  }
  [[nodiscard]] double distance() const {
    return count < kShufflesToGauge || squares == 0
               ? 0
               : std::abs(mean) / std::sqrt(squares / (count - 1));
  }
};

void count_shuffle(double value, bool may_end_early, Standing& standing, Spread& spread) {
  ++(value > standing.value   ? standing.above
     : value < standing.value ? standing.below
                              : standing.equal);
  spread.add(value - standing.value);
  if (std::min(standing.above, standing.below) + standing.equal > kTail) {
    standing.passed = true;
  } else if (may_end_early && spread.distance() >= kHopelessDistance) {
    standing.passed = false;
    standing.distance = spread.distance();
  } else if (spread.count == kShuffles) {
    standing.passed = false;
  }
}

}  // namespace

void PermutationTest::settle(StatisticSet open, Standings& standings) const {
  // Compression takes twenty times as long as the rest. Its size is a sum over many symbols, so
  // its tails are short, and a distance can be trusted.
  const bool compresses = open[kCompressedSize];
  const bool may_end_early = is_moot || compresses;
  // A test that cannot change the verdict is cut short, to the work of 10,000 shuffles or 500
  // compressions of a million samples.
  const std::uint64_t moot_rounds = (compresses ? 500 : kShuffles) * 1'000'000ULL / raw.size();
  const auto rounds = std::uint32_t(
      is_moot ? std::clamp<std::uint64_t>(moot_rounds, kShufflesToGauge, kShuffles) : kShuffles);

  std::array<Spread, kStatistics.size()> spreads{};
  const std::uint32_t threads = tbb::this_task_arena::max_concurrency();
  std::vector<StatisticValues> batch;
  for (std::uint32_t done = 0; done < rounds && open.any();) {
    batch.resize(std::min(rounds - done, threads * (compresses ? 1 : 4)));
    tbb::parallel_for(std::size_t{0}, batch.size(), [&](std::size_t i) {
      batch[i] = statistics.of(shuffled(raw, seed, done + std::uint32_t(i)), open);
    });
    // In order, and only while open, so that the counts do not depend on the batch's size.
    for (const StatisticValues& values : batch) {
      bool failed = false;
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (!open[i]) continue;
        count_shuffle(values[i], may_end_early, standings[i], spreads[i]);
        open[i] = !standings[i].passed.has_value();
        failed = failed || standings[i].passed == false;
      }
      if (failed) return;
      ++done;
    }
    if (watch) watch(compresses ? "compressing shuffles" : "shuffles", double(done) / rounds);
  }
}

}  // namespace bitassay::entropy
