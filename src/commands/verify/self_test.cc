#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "bitassay/audit.h"
#include "bitassay/run.h"
#include "bitassay/simd.h"
#include "commands/verify/constants.h"
#include "commands/verify/gmt_examples.h"
#include "core/base/text.h"
#include "entropy/procedures.h"
#include "wording.h"

namespace bitassay {
namespace {

struct KnownAnswer {
  const char* test;
  const char* label;
  double e;
  double pi;
};

// SP 800-22 rev. 1a, Appendix B, for 1,000,000 digits. For e's cumulative sums it prints one more
// in the last place than NIST's own program does, and these are the program's.
constexpr std::array<KnownAnswer, 16> kKnownAnswers{{
    {"Frequency", "", 0.953749, 0.578211},
    {"BlockFrequency", "", 0.211072, 0.380615},
    {"CumulativeSums", "forward", 0.669886, 0.628308},
    {"CumulativeSums", "reverse", 0.724265, 0.663369},
    {"Runs", "", 0.561917, 0.419268},
    {"LongestRun", "", 0.718945, 0.024390},
    {"Rank", "", 0.306156, 0.083553},
    {"FFT", "", 0.847187, 0.010186},
    {"NonOverlappingTemplate", "000000001", 0.078790, 0.165757},
    {"OverlappingTemplate", "", 0.110434, 0.296897},
    {"Universal", "", 0.282568, 0.669012},
    {"ApproximateEntropy", "", 0.700073, 0.361595},
    {"RandomExcursions", "x=+1", 0.786868, 0.844143},
    {"RandomExcursionsVariant", "x=-1", 0.826009, 0.760966},
    {"Serial", "1", 0.766182, 0.143005},
    {"LinearComplexity", "", 0.826335, 0.255475},
}};

void check_known_answers(Constant constant, SelfTest& report) {
  const std::vector<std::uint8_t> digits = binary_digits(constant, 125'000);
  const Result result = run(*source_of_bytes(digits));
  report.time = result.time;
  report.platform = result.platform;
  const bool is_e = constant == Constant::kE;
  for (const KnownAnswer& answer : kKnownAnswers) {
    const auto row = std::ranges::find_if(result.rows, [&](const Row& candidate) {
      return candidate.test == answer.test && candidate.spec.label == answer.label;
    });
    const std::string expected = fmt::format("{:.6f}", is_e ? answer.e : answer.pi);
    const std::string found = fmt::format("{:.6f}", row->tally.nist.least);
    report.checks.push_back({reports::row_name(answer.test, answer.label), is_e ? "e" : "pi",
                             expected, found, expected == found});
  }
}

// What NIST's SP 800-90B tool, v1.1.8, gives for 1,000,000 binary digits of pi: as single bits, and
// as 125,000 bytes. Three of the estimators take bits alone.
constexpr std::array<std::array<double, entropy::kEstimators.size()>, 2> kKnownEstimates{{
    {0.995489, 0.908470, 0.998041, 0.857412, 0.933045, 0.967210, 0.996045, 0.877024, 0.994675,
     0.997580},
    {7.660908, 0, 0, 0, 7.660908, 7.829284, 7.821807, 7.734185, 7.853962, 7.853904},
}};

void check_entropy_answers(SelfTest& report) {
  const auto check = [&](std::string_view subject, const char* input, double known, double value) {
    const std::string expected = fmt::format("{:.7g}", std::round(known * 1e6) / 1e6);
    const std::string found = fmt::format("{:.7g}", std::round(value * 1e6) / 1e6);
    report.checks.push_back(
        {fmt::format("90B {}", subject), input, expected, found, expected == found});
  };
  std::vector<std::uint8_t> bytes = binary_digits(Constant::kPi, 125'000);
  std::vector<std::uint8_t> bits(8 * bytes.size());
  for (std::size_t i = 0; i < bits.size(); ++i) bits[i] = bytes[i / 8] >> (7 - i % 8) & 1;
  for (const bool as_bytes : {false, true}) {
    const entropy::Estimates estimates = entropy::estimate_literal(
        entropy::Samples(as_bytes ? bytes : bits), entropy::Track::kNonIid);
    for (std::size_t i = 0; i < estimates.size(); ++i) {
      if (const double known = kKnownEstimates[as_bytes ? 1 : 0][i]; known > 0) {
        check(entropy::kEstimators[i].title, as_bytes ? "pi/8" : "pi", known,
              estimates[i].value_or(entropy::Estimate{}).entropy);
      }
    }
  }
  // And for the low halves of the first 5,000 bytes.
  bytes.resize(5'000);
  for (std::uint8_t& byte : bytes) byte &= 15;
  const entropy::IidTests tests = entropy::test_iid(entropy::Samples(bytes), 0);
  check("IID independence", "pi/4", 0.777040, tests.independence.p_value);
  check("IID goodness of fit", "pi/4", 0.899976, tests.goodness_of_fit.p_value);
  check("IID longest repeated substring", "pi/4", 0.999995, tests.lrs.p_value);
  check("IID excursion", "pi/4", 141.812, tests.statistics.front().value);
  check("IID compression", "pi/4", 2791, tests.statistics.back().value);
}

// Both p-values of every row and sequence, for a good and a bad source at round and awkward
// lengths.
std::vector<double> sample_p_values() {
  std::vector<double> all;
  for (const char* source : {"pcg64:", "biased:p=0.6"}) {
    for (const std::uint64_t bits : {1'048'576, 1'000'000, 1'002'375, 10'007}) {
      const Settings settings{.bits = bits, .sequences = 8, .keep_p_values = true};
      for (const Row& row : run(*open_source(source), settings).rows) {
        for (const auto& p : row.p_values) {
          all.insert(all.end(), {p ? p->standard : -1, p ? p->corrected : -1});
        }
      }
    }
  }
  return all;
}

void check_instruction_sets(SelfTest& report) {
  const std::string in_use = simd_level();
  const std::vector<double> reference = sample_p_values();
  for (const std::string& level : simd_levels()) {
    if (level == in_use) continue;
    cap_simd(level);
    const std::vector<double> values = sample_p_values();
    std::uint64_t equal = 0;
    for (std::size_t i = 0; i < values.size(); ++i)
      equal += std::uint64_t(values[i] == reference[i]);
    report.checks.push_back({fmt::format("p-values equal: {}, {}", level, in_use), "mixed",
                             with_commas(reference.size()), with_commas(equal),
                             equal == reference.size()});
  }
  cap_simd(in_use);
}

}  // namespace

SelfTest self_test() {
  SelfTest report;
  check_gmt_examples(report);
  check_known_answers(Constant::kE, report);
  check_known_answers(Constant::kPi, report);
  check_entropy_answers(report);
  check_instruction_sets(report);
  return report;
}

}  // namespace bitassay
