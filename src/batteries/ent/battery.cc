#include "batteries/ent/battery.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "batteries/common/own_rule.h"
#include "core/base/fail.h"
#include "core/kernels/byte_counts.h"
#include "core/stats/distributions.h"

namespace bitassay::ent {
namespace {

constexpr std::uint64_t kPointBytes = 6;

// The counts of the input, read as bytes or as bits.
struct Symbols {
  std::vector<std::uint64_t> counts;  // By value.
  std::uint64_t products = 0;         // Of each and the next. The first follows the last.
  double pi = 0;                      // From the bytes in either case.

  // The sum of the symbols to this power.
  [[nodiscard]] __int128_t sum(int power) const {
    __int128_t total = 0;
    for (std::size_t value = 0; value < counts.size(); ++value)
      total += __int128_t{counts[value]} * std::llround(std::pow(value, power));
    return total;
  }
  [[nodiscard]] double size() const { return double(sum(0)); }
  [[nodiscard]] double degrees() const { return double(counts.size() - 1); }
};

// A figure, which is NaN where it is undefined, and a text that sets it beside its ideal.
using Figure = std::pair<double, std::string>;

Figure entropy(const Symbols& symbols) {
  const double size = symbols.size();
  double bits = 0;
  for (const std::uint64_t count : symbols.counts) {
    if (count > 0) bits += double(count) / size * std::log2(size / double(count));
  }
  return {bits,
          fmt::format("{:.6f} bits; ideal {}", bits, std::countr_zero(symbols.counts.size()))};
}

Figure chi_square(const Symbols& symbols) {
  const std::vector<double> chances(symbols.counts.size(), 1 / double(symbols.counts.size()));
  const double sum = stats::pearson_statistic(symbols.counts, chances);
  return {sum, fmt::format("{:.2f}; chance gives {} on average", sum, symbols.degrees())};
}

Figure chi_square_tail(const Symbols& symbols) {
  const double tail = stats::chi_square_p_value(chi_square(symbols).first, symbols.degrees());
  const std::string share = tail < 1e-4     ? "under 0.01"
                            : tail > 0.9999 ? "over 99.99"
                                            : fmt::format("{:.2f}", 100 * tail);
  return {tail, share + "% of perfect inputs exceed it"};
}

Figure mean(const Symbols& symbols) {
  const double value = double(symbols.sum(1)) / symbols.size();
  return {value, fmt::format("{:.4f}; ideal {}", value, symbols.degrees() / 2)};
}

Figure monte_carlo_pi(const Symbols& symbols) {
  if (std::isnan(symbols.pi)) return {NAN, "undefined for fewer than 6 bytes"};
  return {symbols.pi, fmt::format("{:.9f}; off by {:.2f}%", symbols.pi,
                                  100 * std::abs(symbols.pi / std::numbers::pi - 1))};
}

Figure serial_correlation(const Symbols& symbols) {
  const __int128_t squared_sum = symbols.sum(1) * symbols.sum(1);
  const __int128_t spread = symbols.sum(0) * symbols.sum(2) - squared_sum;
  if (spread == 0) return {NAN, "undefined, as all are equal"};
  const double value = double(symbols.sum(0) * symbols.products - squared_sum) / double(spread);
  return {value, fmt::format("{:.6f}; ideal 0", value)};
}

struct FigureKind {
  const char* name;
  const char* summary;
  Figure (*compute)(const Symbols&);
};

constexpr std::array<FigureKind, 6> kFigures{{
    {"Entropy", "the Shannon entropy of the bytes' counts, and of the bits'", entropy},
    {"ChiSquare", "how unevenly the values occur", chi_square},
    {"ChiSquareTail", "how often a perfect source is more uneven", chi_square_tail},
    {"Mean", "the mean value", mean},
    {"MonteCarloPi", "pi, from the share of points that fall in a circle", monte_carlo_pi},
    {"SerialCorrelation", "the correlation of each value with the next", serial_correlation},
}};

struct Sums : Counts {
  kernels::ByteCounts values{};
  kernels::NeighbourSums neighbours;
  std::uint64_t inside = 0;
};

class Ent final : public StreamTest {
 public:
  explicit Ent(const Assignment& job)
      : extent_{std::max<std::uint64_t>(job.extent.least, 8), job.extent.most}, tests_(job.tests) {
    if (extent_.most < 8) fail("ent needs a whole byte; raise --bits or --sequences");
  }

  [[nodiscard]] Feed feed() const override {
    return {.extent = extent_, .block_bits = 8 * kPointBytes << 14, .lookbehind_bytes = 1};
  }

  [[nodiscard]] std::unique_ptr<Counts> count(const Block& block) const override {
    const auto bytes = block.bytes.first((block.start + block.size) / 8);
    const auto own = bytes.subspan(block.start / 8);
    auto sums = std::make_unique<Sums>();
    sums->values = kernels::count_values(own);
    sums->neighbours = kernels::sum_neighbours(bytes);
    sums->inside = kernels::count_points_in_circle(own);
    return sums;
  }

  bool add(const Block& block, Counts* counts) override {
    const auto& sums = *static_cast<Sums*>(counts);
    std::ranges::transform(all_.values, sums.values, all_.values.begin(), std::plus());
    all_.neighbours.products += sums.neighbours.products;
    all_.neighbours.joined_ones += sums.neighbours.joined_ones;
    all_.inside += sums.inside;
    if (block.offset == 0) last_and_first_[1] = block.bytes[0];
    if (block.size >= 8) last_and_first_[0] = block.bytes[(block.start + block.size) / 8 - 1];
    return true;
  }

  void judge(BatteryResult& battery, Result& /*run*/) override {
    const std::uint64_t points = battery.bits / 8 / kPointBytes;
    const double pi = points == 0 ? NAN : 4 * double(all_.inside) / double(points);
    const kernels::NeighbourSums wrap = kernels::sum_neighbours(last_and_first_);
    const Symbols bytes{
        {all_.values.begin(), all_.values.end()}, all_.neighbours.products + wrap.products, pi};
    Symbols bits{{0, 0}, all_.neighbours.joined_ones + wrap.joined_ones, pi};
    for (unsigned value = 0; value < all_.values.size(); ++value) {
      bits.counts[0] += all_.values[value] * (8 - std::popcount(value));
      bits.counts[1] += all_.values[value] * std::popcount(value);
      bits.products += all_.values[value] * std::popcount(value & value >> 1);
    }
    add_rows(battery, "bytes", bytes);
    add_rows(battery, "bits", bits);
  }

  [[nodiscard]] std::string shortage(std::uint64_t available) const override {
    return available < 8 ? common::describe_need("ent", 8, available)
                         : StreamTest::shortage(available);
  }

 private:
  void add_rows(BatteryResult& battery, const char* label, const Symbols& symbols) const {
    for (const FigureKind& kind : kFigures) {
      if (!common::is_chosen(tests_, kind.name)) continue;
      const auto [value, words] = kind.compute(symbols);
      battery.rows.push_back({.test = kind.name,
                              .label = label,
                              .counts = words,
                              .data = {{"statistics", std::vector{value}}}});
    }
  }

  Extent extent_;
  std::vector<std::string> tests_;
  Sums all_;
  std::array<std::uint8_t, 2> last_and_first_{};
};

}  // namespace

Battery battery() {
  Battery battery{.id = "ent",
                  .title = "ent",
                  .decision = Decision::kFigures,
                  .start = [](const Assignment& job) { return std::make_unique<Ent>(job); }};
  for (const FigureKind& kind : kFigures) battery.own_tests.push_back({kind.name, kind.summary});
  return battery;
}

}  // namespace bitassay::ent
