#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "bitassay/train.h"
#include "json.h"
#include "wording.h"

namespace bitassay {
namespace {

// A test's mean pass rate, starred if NIST's rule marks any of its rows.
std::string pass_rate(const Result& result, const std::string& test) {
  std::uint64_t total = 0;
  std::uint64_t passed = 0;
  bool marked = false;
  for (const Row& row : result.rows) {
    if (row.test != test) continue;
    total += row.tally.total;
    passed += row.tally.nist.passed;
    marked |= mark(row.tally, Method::kNist, result.settings.alpha).flagged();
  }
  return total == 0 ? "n/a "
                    : fmt::format("{:.3f}{}", double(passed) / double(total), marked ? '*' : ' ');
}

std::string side_by_side(const std::vector<Result>& results) {
  std::string text;
  const auto add_line = [&](std::string_view title, const auto& cell) {
    text += fmt::format("{:<26}", title);
    for (const Result& result : results) text += fmt::format("{:>12}", cell(result));
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  };
  add_line("Pass rate (* marked)", [](const Result& result) { return result.source.name + " "; });
  std::string last;
  for (const Row& row : results.front().rows) {
    if (std::exchange(last, row.test) == row.test) continue;
    add_line(row.test, [&](const Result& result) { return pass_rate(result, row.test); });
  }
  add_line("Score", [](const Result& result) {
    return fmt::format("{}/{} ", result.verdict.score, result.verdict.of);
  });
  add_line("Verdict",
           [](const Result& result) { return result.verdict.passed ? "PASS " : "FAIL "; });
  return text;
}

}  // namespace

std::string to_table(const WganReport& report) {
  std::string text =
      fmt::format("Wrote {}:\n{}", printable(report.best_path), wrapped(report.best_made_of, "  "));
  text += fmt::format(
      "Kolmogorov-Smirnov distance from the target: {:.4f} (p = {:.2g}); untrained, {:.4f}\n",
      report.fit.distance, report.fit.p_value, report.untrained_fit.distance);
  if (report.results.empty()) return text;
  const Result& best = report.results.front();
  return text + fmt::format("\nOn a fresh stream, {}, window paper:\n{}\n\n{}",
                            reports::describe_sizes(best), reports::headline(best),
                            side_by_side(report.results));
}

std::string to_json(const WganReport& report) {
  using reports::Json;
  const auto fit_json = [](const Fit& fit) -> Json {
    return {{"distance", fit.distance}, {"p_value", fit.p_value}};
  };
  Json results = Json::array();
  for (const Result& result : report.results) results.push_back(reports::result_json(result));
  return reports::print({{"format", reports::kComparisonFormat},
                         {"training",
                          {{"best", report.best_path},
                           {"made_of", report.best_made_of},
                           {"fit", fit_json(report.fit)},
                           {"untrained_fit", fit_json(report.untrained_fit)}}},
                         {"results", results}});
}

}  // namespace bitassay
