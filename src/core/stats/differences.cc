#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bitassay/compare.h"
#include "core/base/text.h"
#include "core/stats/distributions.h"

// Two-sample tests on counts. They ask only that a source's sequences be alike and independent, so
// they need none of the verdict's bands.
namespace bitassay {
namespace {

constexpr std::array<std::size_t, 2> kComparedCuts{4, 7};
static_assert(kCuts[4] == 0.01 && kCuts[7] == 0.5);

struct Count {
  std::uint64_t hits;
  std::uint64_t trials;

  [[nodiscard]] double share() const { return double(hits) / double(trials); }
};

double standard_score(Count a, Count b) {
  const double both = Count{a.hits + b.hits, a.trials + b.trials}.share();
  const double variance = both * (1 - both) * (1 / double(a.trials) + 1 / double(b.trials));
  return variance > 0 ? std::abs(a.share() - b.share()) / std::sqrt(variance) : 0;
}

// Adds the differences between two results, with uncorrected p-values. Returns how many comparisons
// it made.
std::size_t compare_pair(std::span<const Result> results, std::size_t first, std::size_t second,
                         std::vector<Difference>& found) {
  const Result& a = results[first];
  const Result& b = results[second];
  const auto add = [&](const std::string& test, const std::string& label, const std::string& what,
                       Count of_a, Count of_b, double ideal, double p) {
    // If they lie on opposite sides of the ideal, the good source may be further out by chance. So
    // there the verdicts say which is worse.
    const double off_a = of_a.share() - ideal;
    const double off_b = of_b.share() - ideal;
    const bool by_verdict = off_a * off_b < 0 && a.verdict.passed != b.verdict.passed;
    const bool a_is_worse = by_verdict ? b.verdict.passed : std::abs(off_a) > std::abs(off_b);
    const auto [worse, better] = a_is_worse ? std::pair(of_a, of_b) : std::pair(of_b, of_a);
    found.push_back({a_is_worse ? second : first, a_is_worse ? first : second, test, label,
                     fmt::format("{} {} of {}, against {} of {}", what, with_commas(worse.hits),
                                 with_commas(worse.trials), with_commas(better.hits),
                                 with_commas(better.trials)),
                     p});
  };
  const auto rows = a.sequence_rows();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (const std::size_t cut : kComparedCuts) {
      const Count of_a{rows[i].tally.below[cut], rows[i].tally.total};
      const Count of_b{b.rows[i].tally.below[cut], b.rows[i].tally.total};
      if (of_a.trials == 0 || of_b.trials == 0 || standard_score(of_a, of_b) < 2) continue;
      add(rows[i].test, rows[i].spec.label, fmt::format("p < {} in", kCuts[cut]), of_a, of_b,
          kCuts[cut], stats::fisher_p_value(of_a.hits, of_a.trials, of_b.hits, of_b.trials));
    }
  }
  for (std::size_t i = 0; i < a.sums.size(); ++i) {
    const Count of_a{a.sums[i].count, a.sums[i].trials};
    const Count of_b{b.sums[i].count, b.sums[i].trials};
    add(a.sums[i].test, "all sequences", a.sums[i].name + " in", of_a, of_b, 0.5,
        stats::normal_p_value(standard_score(of_a, of_b)));
  }
  return kComparedCuts.size() * rows.size() + a.sums.size();
}

}  // namespace

bool are_comparable(const Result& a, const Result& b) {
  return a.bits == b.bits && a.parameters == b.parameters && a.sums.size() == b.sums.size() &&
         std::ranges::equal(a.sequence_rows(), b.sequence_rows(), {}, &Row::test, &Row::test);
}

std::vector<Difference> find_differences(std::span<const Result> results, double false_alarm_rate) {
  std::vector<Difference> found;
  std::size_t comparisons = 0;
  for (std::size_t b = 1; b < results.size(); ++b) {
    for (std::size_t a = 0; a < b; ++a) {
      if (are_comparable(results[a], results[b])) comparisons += compare_pair(results, a, b, found);
    }
  }
  for (Difference& difference : found)
    difference.p_value = stats::bonferroni(double(comparisons), difference.p_value);
  std::erase_if(
      found, [&](const Difference& difference) { return difference.p_value > false_alarm_rate; });
  std::ranges::stable_sort(found, {}, &Difference::p_value);
  return found;
}

}  // namespace bitassay
