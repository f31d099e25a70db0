#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "batteries/extended/probe.h"
#include "core/base/text.h"
#include "core/bits/floats.h"
#include "core/stats/distributions.h"

// Tests of independence on the values themselves, in classes cut at their own octiles, so that
// their distribution does not matter.
namespace bitassay::extended {
namespace {

constexpr std::size_t kOctiles = 8;
constexpr std::size_t kFewestPairs = 100 * kOctiles * kOctiles;
constexpr std::size_t kMostLag = 64;
constexpr std::size_t kWidestBlock = 256;

using Classes = std::vector<std::uint8_t>;

struct FirstValues {
  ValueType type;
  std::span<const std::uint64_t> values;
};

Classes classify(const FirstValues& sample) {
  const auto values =
      sample.values | std::views::transform([&](std::uint64_t value) {
        return sample.type.is_float ? float_value(value, sample.type.width) : double(value);
      });
  auto sorted = values | std::views::take(1 << 14) | std::ranges::to<std::vector>();
  std::ranges::sort(sorted);
  std::array<double, kOctiles - 1> bounds{};
  for (std::size_t cut = 1; cut < kOctiles; ++cut)
    bounds[cut - 1] = sorted[cut * sorted.size() / kOctiles];
  Classes classes(values.size());
  for (const auto [value, own] : std::views::zip(values, classes)) {
    for (const double bound : bounds) own += std::uint8_t(value >= bound);
  }
  return classes;
}

using PairCounts = std::array<std::uint32_t, kOctiles * kOctiles>;

struct Margins {
  std::array<double, kOctiles> rows{};
  std::array<double, kOctiles> columns{};
  double total = 0;

  explicit Margins(const PairCounts& cells) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      rows[i / kOctiles] += cells[i];
      columns[i % kOctiles] += cells[i];
      total += cells[i];
    }
  }
};

// Chernoff's bound on the most surprising cell, which holds however few pairs it expects.
double cell_p_value(const PairCounts& cells) {
  const Margins sums(cells);
  double surprise = 0;
  double looks = 0;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const double expected = sums.rows[i / kOctiles] * sums.columns[i % kOctiles] / sums.total;
    if (expected == 0) continue;
    const double found = cells[i];
    surprise =
        std::max(surprise, (found > 0 ? found * std::log(found / expected) : 0) - found + expected);
    looks += 2;
  }
  return stats::bonferroni(looks, std::exp(-surprise));
}

// Empties the rarest row or column if a cell expects too few pairs for the chi-square law's tail,
// which takes more of them the fewer cells there are.
bool drop_rare_class(PairCounts& cells) {
  const Margins sums(cells);
  const auto rarest = [](const auto& margin) -> std::size_t {
    return std::ranges::min_element(margin, {},
                                    [](double sum) { return sum > 0 ? sum : HUGE_VAL; }) -
           margin.begin();
  };
  const auto degrees = [](const auto& margin) {
    return double(std::ssize(margin) - std::ranges::count(margin, 0.0) - 1);
  };
  const std::size_t row = rarest(sums.rows);
  const std::size_t column = rarest(sums.columns);
  const double freedom = degrees(sums.rows) * degrees(sums.columns);
  if (freedom == 0 ||
      sums.rows[row] * sums.columns[column] >= sums.total * std::max(50.0, 500 / freedom))
    return false;
  for (std::size_t i = 0; i < kOctiles; ++i)
    cells[sums.rows[row] <= sums.columns[column] ? row * kOctiles + i : i * kOctiles + column] = 0;
  return true;
}

// Rare classes are judged cell by cell, and the rest by Pearson's test.
double dependence_p_value(const PairCounts& cells) {
  PairCounts common = cells;
  while (drop_rare_class(common)) continue;
  const double p = stats::independence_p_value(common, kOctiles);
  return common == cells ? p : stats::bonferroni(2, std::min(p, cell_p_value(cells)));
}

// Keeps the pair of places with the strongest dependence.
class PairSearch {
 public:
  // The pairs are a[i] and b[i].
  void look(std::span<const std::uint8_t> a, std::span<const std::uint8_t> b, std::size_t first,
            std::size_t second) {
    PairCounts cells{};
    for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) ++cells[a[i] * kOctiles + b[i]];
    const double p = dependence_p_value(cells);
    if (looks_++ == 0 || p < least_) std::tie(least_, first_, second_) = std::tie(p, first, second);
  }

  [[nodiscard]] Observation strongest() const {
    return {.log_p = among(double(looks_), std::log(least_)),
            .counts = fmt::format("strongest between values {} and {}, of {} pairs tried",
                                  first_ + 1, second_ + 1, with_commas(looks_))};
  }

 private:
  std::size_t looks_ = 0;
  double least_ = 1;
  std::size_t first_ = 0;
  std::size_t second_ = 0;
};

// For each place in a block, its class in every block.
std::vector<Classes> by_place(const Classes& classes, std::size_t block) {
  std::vector<Classes> places(std::min(block, kWidestBlock), Classes(classes.size() / block));
  for (std::size_t i = 0; i < classes.size() / block; ++i) {
    for (std::size_t place = 0; place < places.size(); ++place)
      places[place][i] = classes[i * block + place];
  }
  return places;
}

Observation observe_lags(const FirstValues& sample) {
  const Classes classes = classify(sample);
  PairSearch search;
  for (std::size_t lag = 1; lag <= kMostLag; ++lag)
    search.look(classes, std::span(classes).subspan(lag), 0, lag);
  return search.strongest();
}

Observation observe_within(const FirstValues& sample) {
  const std::vector<Classes> places = by_place(classify(sample), sample.type.block);
  PairSearch search;
  for (std::size_t b = 1; b < places.size(); ++b) {
    for (std::size_t a = 0; a < b; ++a) search.look(places[a], places[b], a, b);
  }
  return search.strongest();
}

// Each place against the same place, and against the first, in the next block.
Observation observe_across(const FirstValues& sample) {
  const std::size_t block = sample.type.block;
  const std::vector<Classes> places = by_place(classify(sample), block);
  PairSearch search;
  for (std::size_t a = 0; a < places.size(); ++a) {
    search.look(places[a], std::span(places[a]).subspan(1), a, block + a);
    if (a > 0) search.look(places[a], std::span(places[0]).subspan(1), a, block);
  }
  return search.strongest();
}

struct Dependence {
  const char* label;
  const char* symptom;
  bool needs_blocks;
  Observation (*observe)(const FirstValues&);
};

constexpr std::array kDependences{
    Dependence{"within a block", "the values of one block depend on one another", true,
               observe_within},
    Dependence{"across blocks", "a block depends on the one before it", true, observe_across},
    Dependence{"lags 1 to 64", "values depend on those shortly before them", false, observe_lags}};

// Nothing, unless there are more values than `already`.
Observation observe_dependence(const Dependence& kind, const FirstValues& sample,
                               std::size_t already) {
  const std::size_t block = sample.type.block;
  const std::size_t needed = kind.needs_blocks ? block * kFewestPairs : kFewestPairs + kMostLag;
  if ((kind.needs_blocks && block < 2) || sample.values.size() < std::max(needed, already + 1))
    return {};
  Observation seen = kind.observe(sample);
  seen.label = kind.label;
  seen.symptom = kind.symptom;
  return seen;
}

}  // namespace

void add_value_dependence(Probes& probes) {
  const ValueSample* kept = probes.sample;
  const int word_bits = probes.job.source.info.word_bits;
  probes.lack = kept == nullptr ? "needs a generator, or one file of numbers"
                                : "needs " + count_of(kFewestPairs + kMostLag, "value") +
                                      ", from a generator or one file of numbers";
  const std::size_t all = values_to_keep(word_bits);
  const std::uint64_t value_bits = word_bits > 0 ? word_bits : 64;
  for (const auto& [already, values] :
       {std::pair<std::size_t, std::size_t>{0, all / 16}, {all / 16, all}}) {
    for (const Dependence& kind : kDependences) {
      const auto observe = [=, &kind](Bytes head) -> Observation {
        if (kept == nullptr || kept->values.empty()) return {};
        const auto within = values_within(kept, 8 * head.size(), word_bits);
        return observe_dependence(kind, {kept->type, within.first(std::min(within.size(), values))},
                                  already);
      };
      const std::uint64_t due = already == 0 || kind.needs_blocks ? 0 : kDefaultSpan;
      probes.searches.push_back({1, values * value_bits, due, observe});
    }
  }
}

}  // namespace bitassay::extended
