#include "entropy/chi_square.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/stats/distributions.h"

namespace bitassay::entropy {
namespace {

constexpr double kLeastExpected = 5;

struct Bins {
  std::vector<std::uint32_t> of_cell;
  std::vector<double> expected;

  static Bins one_for_each(std::vector<double> cells) {
    Bins bins{std::vector<std::uint32_t>(cells.size()), std::move(cells)};
    std::iota(bins.of_cell.begin(), bins.of_cell.end(), 0);
    return bins;
  }

  // Fills each bin with the least likely cells that are left, until it expects 5.
  static Bins merged(const std::vector<double>& cells) {
    std::vector<std::uint32_t> order(cells.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::uint32_t cell) { return cells[cell]; });
    Bins bins{std::vector<std::uint32_t>(cells.size()), {0}};
    for (const std::uint32_t cell : order) {
      if (bins.expected.back() >= kLeastExpected) bins.expected.push_back(0);
      bins.of_cell[cell] = std::uint32_t(bins.expected.size() - 1);
      bins.expected.back() += cells[cell];
    }
    if (const auto last = std::uint32_t(bins.expected.size() - 1);
        last > 0 && bins.expected[last] < kLeastExpected) {
      std::ranges::replace(bins.of_cell, last, last - 1);
      bins.expected[last - 1] += bins.expected[last];
      bins.expected.pop_back();
    }
    return bins;
  }

  // Pearson's statistic for the cells cell_at(0) to cell_at(count - 1).
  template <class CellAt>
  [[nodiscard]] double statistic(std::uint64_t count, CellAt cell_at) const {
    std::vector<std::uint32_t> observed(expected.size());
    for (std::uint64_t i = 0; i < count; ++i) ++observed[of_cell[cell_at(i)]];
    double sum = 0;
    for (std::size_t i = 0; i < expected.size(); ++i)
      sum += (observed[i] - expected[i]) * (observed[i] - expected[i]) / expected[i];
    return sum;
  }
};

ChiSquare judged(double statistic, std::int64_t df) {
  return {statistic, df, df > 0 ? stats::chi_square_p_value(statistic, double(df)) : 1};
}

std::vector<double> shares_for_cells(const Samples& samples) {
  if (!samples.is_binary()) return added_up_shares(samples);
  const double ones = double(samples.counts()[1]) / double(samples.size());
  return {1 - ones, ones};
}

// Without a block length to use, NIST's tool passes the bits, where the standard fails them.
ChiSquare independence_of_bits(BitView bits, double zeros, double ones) {
  for (int m = 11; m >= 2; --m) {
    const std::uint64_t blocks = bits.size() / m;
    if (std::pow(std::min(zeros, ones), m) * double(blocks) < kLeastExpected) continue;
    std::vector<double> cells(1 << m);
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
      const int weight = std::popcount(cell);
      cells[cell] = std::pow(ones, weight) * std::pow(zeros, m - weight) * double(blocks);
    }
    const auto block = [&](std::uint64_t i) { return bits.word_at(i * m) >> (64 - m); };
    return judged(Bins::one_for_each(cells).statistic(blocks, block), std::ssize(cells) - 2);
  }
  return {};
}

}  // namespace

std::vector<double> added_up_shares(const Samples& samples) {
  const double each = 1 / double(samples.size());
  std::vector<double> shares;
  for (const std::uint64_t count : samples.counts()) {
    double share = 0;
    for (std::uint64_t i = 0; i < count; ++i) share += each;
    shares.push_back(share);
  }
  return shares;
}

ChiSquare independence(const Samples& samples) {
  const std::vector<double> shares = shares_for_cells(samples);
  if (samples.is_binary()) return independence_of_bits(samples.bits(), shares[0], shares[1]);
  const std::uint64_t pairs = samples.size() / 2;
  std::vector<double> cells;
  for (const double first : shares) {
    for (const double second : shares) cells.push_back(first * second * double(pairs));
  }
  const Bins bins = Bins::merged(cells);
  const auto pair = [symbols = samples.symbols()](std::uint64_t i) {
    return symbols[2 * i] * symbols.alphabet + symbols[2 * i + 1];
  };
  return judged(bins.statistic(pairs, pair), std::ssize(bins.expected) - std::ssize(shares));
}

ChiSquare goodness_of_fit(const Samples& samples) {
  constexpr std::int64_t kParts = 10;
  const std::uint64_t part_size = samples.size() / kParts;
  std::vector<double> cells = shares_for_cells(samples);
  for (double& cell : cells) cell *= double(part_size);
  const Bins bins = samples.is_binary() ? Bins::one_for_each(cells) : Bins::merged(cells);
  double statistic = 0;
  for (std::int64_t part = 0; part < kParts; ++part) {
    const Bytes ranks = samples.symbols().ranks.subspan(part * part_size);
    statistic += bins.statistic(part_size, [&](std::uint64_t i) { return ranks[i]; });
  }
  return judged(statistic, (kParts - 1) * (std::ssize(bins.expected) - 1));
}

}  // namespace bitassay::entropy
