#include "wording.h"

#include <fmt/format.h>

#include <cmath>

#include "base/text.h"
#include "stats/distributions.h"
#include "stats/marks.h"

namespace bitassay::reports {
namespace {

std::string percent(double share) { return fmt::format("{:.3g}%", 100 * share); }

std::string explain_marks(const Result& result) {
  const Verdict& verdict = result.verdict;
  const auto marks = std::uint64_t(verdict.marked_rows);
  const std::string opening = fmt::format(
      "NIST's per-row rule marks {} of {}, where chance alone gives a perfect source {:.2g} on "
      "average",
      marks, count_of(result.rows.size(), "row"), verdict.marks_by_chance);
  const double rate = verdict.marks_by_chance / double(result.rows.size());
  if (stats::log_binomial_tail(marks, result.rows.size(), rate) > std::log(0.001)) {
    return opening + "; the verdict allows for that.";
  }
  return opening +
         "; related rows are marked together and the standard's approximations add more at some "
         "sizes, and the verdict allows for both.";
}

}  // namespace

std::string headline(const Result& result) {
  const Verdict& verdict = result.verdict;
  std::string line =
      verdict.passed ? "PASS: no defect found by these tests" : "FAIL: these bits have a defect";
  if (result.settings.rule == Rule::kNist) {
    if (!verdict.passed) line = "FAIL: " + count_of(verdict.marked_rows, "row") + " marked";
    line += fmt::format(" (NIST's per-row rule, which fails about {:.0f}% of perfect sources)",
                        100 * verdict.false_alarm_rate);
  } else {
    line += fmt::format(
        " (p {}, false-alarm rate {} {})",
        verdict.p_value < 1e-300 ? "< 1e-300" : fmt::format("= {:.2g}", verdict.p_value),
        verdict.approximate ? "approximately" : "at most", percent(verdict.false_alarm_rate));
  }
  const std::uint64_t untested = result.bits_left_over.value_or(0);
  if (untested > 0) {
    const auto all = double(untested + result.bits * result.sequences);
    line += fmt::format("; the last {} ({}) went untested", count_of(untested, "bit"),
                        percent(double(untested) / all));
  }
  return line;
}

std::vector<std::string> caveats(const Result& result) {
  const Verdict& verdict = result.verdict;
  std::vector<std::string> sentences;
  if (result.settings.rule == Rule::kNist) {
    if (verdict.passed != verdict.findings.empty()) {
      sentences.push_back(
          fmt::format("At a false-alarm rate of {}, the default verdict would be {}.",
                      percent(result.settings.false_alarm_rate), verdict.passed ? "FAIL" : "PASS"));
    }
  } else if (verdict.passed && verdict.marked_rows > 0) {
    sentences.push_back(explain_marks(result));
  } else if (!verdict.passed && verdict.marked_rows == 0) {
    sentences.emplace_back(
        "NIST's per-row rule marks no row: it does not pool sequences, weigh extreme p-values or "
        "look for repeats.");
  }
  if (verdict.passed && result.sequences < stats::kSequencesForUniformity) {
    sentences.push_back(fmt::format("A run of {} reveals only gross defects.",
                                    count_of(result.sequences, "sequence")));
  }
  sentences.insert(sentences.end(), result.source.notes.begin(), result.source.notes.end());
  return sentences;
}

std::string describe_sizes(const Result& result) {
  std::string text =
      fmt::format("{} of {}", count_of(result.sequences, "sequence"), count_of(result.bits, "bit"));
  const bool is_stream = result.source.supply == Supply::kStream;
  if (result.bits_left_over) {
    return text + fmt::format("; {}{} left over", is_stream ? "the stream ended there, with " : "",
                              count_of(*result.bits_left_over, "bit"));
  }
  return is_stream ? text + "; the stream was read no further" : text;
}

std::string row_name(const std::string& test, const std::string& label) {
  return label.empty() ? test : test + " " + label;
}

}  // namespace bitassay::reports
