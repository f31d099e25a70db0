#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

// From counts to p-values, and the text that reports them. docs/outcomes.md says which are exact,
// and which are bounds.
namespace bitassay::outcomes {

using CountSpan = std::span<const std::uint64_t>;
using ChanceSpan = std::span<const double>;
using Namer = std::function<std::string(std::size_t)>;

// What one statistic showed.
struct TestResult {
  double log_p = 0;
  std::string symptom = {};  // If it fails.
  std::string counts = {};
  std::optional<double> statistic = std::nullopt;
};

// The one with the least p-value, with Bonferroni's correction for their number.
TestResult strongest_of(std::span<const TestResult> results);
TestResult bonferroni(double comparisons, TestResult result);

// Twice the smaller binomial tail, for a thing that should come with this chance in each trial.
TestResult binomial_test(const std::string& name, std::uint64_t count, std::uint64_t trials,
                         double chance);

// The most surprising of these counts, each of which is binomial, however they depend on one
// another.
TestResult extreme_count_test(CountSpan counts, ChanceSpan chances, std::uint64_t trials,
                              const Namer& name);

TestResult chi_square_test(double statistic, double degrees);

struct PearsonResults {
  TestResult uneven;
  TestResult too_even;
};

// Pearson's test, with neighbours pooled until each class expects 5. Nothing with under 3 classes.
// The counts have `variance` times that of a multinomial.
std::optional<PearsonResults> pearson_tests(CountSpan counts, ChanceSpan chances,
                                            double variance = 1);

// Each of many independent trials gave a number. counts[i] is how often it was in the class that
// starts at first + i x width.
struct Histogram {
  CountSpan counts;
  ChanceSpan chances;
  std::string_view trials;  // "hands".
  std::string_view unit;    // "runs".
  std::uint64_t first = 0;
  std::uint64_t width = 1;  // Of each class.
  bool is_open = false;     // The last class has no end.
};

// The strongest of three tests: of its mean, of its most surprising class, and Pearson's.
TestResult histogram_test(const Histogram& histogram);

// Bounds on the chance that so many or so few of `count` values equal an earlier one, when there
// are `outcomes` equally likely ones.
TestResult collision_test(std::uint64_t collisions, std::uint64_t count, double outcomes,
                          std::string_view things);

// The least count that Chernoff's bound makes as rare as e^log_p. Above `trials` if there is none.
std::uint64_t rare_count(std::uint64_t trials, double chance, double log_p);

// "13% too few", or "2.5 times too many".
std::string describe_excess(double count, double expected);

}  // namespace bitassay::outcomes
