#include "wording.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <set>

#include "bitassay/catalog.h"
#include "core/base/text.h"
#include "core/stats/distributions.h"
#include "core/stats/marks.h"

namespace bitassay::reports {
namespace {

constexpr const char* kPass = "PASS: no defect found by these tests";
constexpr const char* kSeveralRules = "each battery has its own rule and false-alarm rate";

std::string percent(double share) { return fmt::format("{:.3g}%", 100 * share); }

std::string explain_marks(const Result& result) {
  const Verdict& verdict = result.verdict;
  const auto marks = std::uint64_t(verdict.marked_rows);
  const std::size_t rows = result.sequence_rows().size();
  const std::string opening = fmt::format(
      "NIST's per-row rule marks {} of {}, where chance alone gives a perfect source {:.2g} on "
      "average",
      marks, count_of(rows, "row"), verdict.marks_by_chance);
  const double rate = verdict.marks_by_chance / double(rows);
  if (stats::log_binomial_tail(marks, rows, rate) > std::log(0.001)) {
    return opening + "; the verdict allows for that.";
  }
  return opening +
         "; related rows tend to be marked together, and at some sizes the standard's "
         "approximations mark more. The verdict allows for both.";
}

// The titles of the batteries that `is_meant` picks, as "A, B and C".
template <class Predicate>
std::string titles_of(const Result& result, Predicate is_meant) {
  std::vector<std::string_view> titles;
  for (const BatteryResult& battery : result.batteries) {
    if (is_meant(battery)) titles.push_back(battery.title);
  }
  if (titles.size() < 2) return fmt::to_string(fmt::join(titles, ""));
  return fmt::format("{} and {}", fmt::join(titles.begin(), titles.end() - 1, ", "), titles.back());
}

// What was not read, and what was not run.
std::string omissions(const Result& result) {
  if (result.shard) {
    return fmt::format("; this is shard {}/{} alone, and `bitassay merge` gives the run's verdict",
                       result.settings.shard->index, result.settings.shard->count);
  }
  std::string text;
  std::uint64_t tested = 0;
  std::size_t tests = 0;
  for (const BatteryResult& battery : result.batteries) {
    if (battery.share == 0) tests += battery.tests.size();
    if (!battery.may_read_on() || &battery == &result.batteries.front())
      tested = std::max(tested, battery.bits * battery.sequences);
  }
  // A battery with a span reads no further once it has failed.
  if (result.batteries.size() == 1 && result.batteries[0].takes_span && !result.verdict.passed)
    return "";
  if (const std::uint64_t untested = result.bits_left_over.value_or(0); untested > 0) {
    const std::string readers = titles_of(result, [&](const BatteryResult& battery) {
      return battery.may_read_on() && battery.bits >= tested + untested;
    });
    text = fmt::format("; the last {} ({}) went untested{}", count_of(untested, "bit"),
                       percent(double(untested) / double(untested + tested)),
                       readers.empty() ? "" : ", except by " + readers);
  } else if (!result.bits_left_over && result.source.supply == Supply::kStream) {
    const bool has_no_limit = result.settings.seconds || result.settings.span == kWholeSpan;
    text = result.batteries.front().decision == Decision::kOwnRule || has_no_limit
               ? "; the stream was read no further than " + count_of(tested, "bit")
               : fmt::format(
                     "; the stream was read no further than {}, and {} reads on",
                     count_of(tested, "bit"),
                     result.batteries.front().takes_span ? "a larger --span" : "--sequences all");
  }
  if (!result.skipped.empty()) {
    text += fmt::format("; {} of {} could not run", result.skipped.size(),
                        count_of(std::max(tests, result.skipped.size()), "test"));
  }
  return text;
}

// A capture whose share of ones, or of changes, is off by 1% of the bits and far beyond chance.
bool looks_like_raw_noise(const Result& result) {
  return result.source.supply != Supply::kGenerator &&
         std::ranges::none_of(result.batteries, &BatteryResult::reads_values) &&
         std::ranges::any_of(result.sums, [](const PooledSum& sum) {
           const auto trials = double(sum.trials);
           return std::abs(double(sum.count) - trials / 2) >
                  std::max(0.01 * trials, 4 * std::sqrt(trials));
         });
}

// The first battery in the catalog that has advice, and did not run.
std::vector<std::string> next_step(const Result& result) {
  if (!result.verdict.passed && looks_like_raw_noise(result)) {
    return {
        "These bits look like raw noise, which these tests expect to fail until it is conditioned. "
        "`bitassay entropy` measures how much entropy it holds."};
  }
  if (!result.verdict.passed || result.shard ||
      std::ranges::all_of(result.batteries, &BatteryResult::reads_values) ||
      std::ranges::count(result.batteries, Decision::kSharedRate, &BatteryResult::decision) == 0)
    return {};
  for (const Battery& battery : Catalog::built_in().batteries) {
    const auto can_run = [&](const TestKind& test) {
      return test.battery == battery.id &&
             test.lengths(0).computable <= result.bits * result.sequences;
    };
    if (battery.advice.empty() || result.battery(battery.id) != nullptr ||
        std::ranges::none_of(Catalog::built_in().tests, can_run))
      continue;
    return {fmt::format("Next step: --tests {} {}.", battery.id, battery.advice)};
  }
  return {};
}

bool was_judged(const BatteryResult& battery) { return battery.passed.has_value(); }

bool was_ruled(const BatteryResult& battery) {
  return battery.decision == Decision::kOwnRule && was_judged(battery);
}

std::string describe_rule(const BatteryResult& battery) {
  const double percentage = 100 * battery.rule_rate;
  const int decimals = std::clamp(int(1 - std::floor(std::log10(percentage + 1e-12))), 0, 12);
  return fmt::format("by {}, which fails {} of perfect sources", battery.rule,
                     !battery.approximate ? "at most " + percent(battery.rule_rate)
                     : percentage < 1e-9  ? "almost none"
                                          : fmt::format("about {:.{}f}%", percentage, decimals));
}

std::string describe_nist_rule(double rate) {
  return fmt::format("NIST's per-row rule, which fails about {:.0f}% of perfect sources",
                     100 * rate);
}

// How the batteries that have no rule of their own were decided, beside one that has.
std::string describe_shared_rate(const Result& result) {
  const auto shares = [](const BatteryResult& one) { return was_judged(one) && !was_ruled(one); };
  const std::string titles = titles_of(result, shares);
  if (titles.empty()) return "";
  if (result.settings.rule == Rule::kNist) {
    double rate = result.verdict.false_alarm_rate;
    for (const BatteryResult& battery : result.batteries) rate -= battery.rule_rate;
    return fmt::format(" {} is decided by {}.", result.batteries[0].title,
                       describe_nist_rule(rate));
  }
  const bool is_approximate = std::ranges::any_of(result.batteries,
                                                  [&](const BatteryResult& one) {
                                                    return shares(one) && one.approximate;
                                                  }) ||
                              std::ranges::any_of(result.sequence_rows(), [](const Row& row) {
                                return row.tally.total > 0 && !row.spec.tolerance.calibrated;
                              });
  return fmt::format(" For {}, the false-alarm rate is {} {}.", titles,
                     is_approximate ? "approximately" : "at most",
                     percent(result.settings.false_alarm_rate));
}

std::string describe_chance_failures(const Result& result) {
  const std::string titles = titles_of(result, [&](const BatteryResult& one) {
    return was_ruled(one) && one.passed == false && one.p_value > result.settings.false_alarm_rate;
  });
  return titles.empty() ? "" : fmt::format(" Chance alone can explain the figures of {}.", titles);
}

// The verdict's p-value is adjusted for all the rows, so a good source's is usually 1. Beside a
// pass that would read like a result that is too good, so it is put into words.
std::string describe_evidence(const Verdict& verdict) {
  if (verdict.p_value < 1e-300) return "p < 1e-300,";
  if (!verdict.passed) return fmt::format("p = {:.2g},", verdict.p_value);
  if (verdict.p_value >= 0.995) return "nothing came near the limit;";
  return fmt::format("p = {:.2g}, where {:.3g} or less fails;", verdict.p_value,
                     verdict.false_alarm_rate);
}

// For a run in which some battery is decided by its standard's own rule.
std::string ruled_headline(const Result& result) {
  const auto judged = std::ranges::count_if(result.batteries, was_judged);
  const BatteryResult& first = *std::ranges::find_if(result.batteries, was_ruled);
  if (result.verdict.passed) {
    return fmt::format("{} ({})", kPass,
                       judged > 1 ? kSeveralRules : first.title + " " + describe_rule(first));
  }
  return fmt::format(
      "FAIL: these bits do not pass {} ({})",
      titles_of(result, [](const BatteryResult& one) { return one.passed == false; }),
      judged > 1 ? kSeveralRules : describe_rule(first));
}

}  // namespace

bool has_verdict(const Result& result) {
  return result.batteries.empty() ||
         std::ranges::count(result.batteries, Decision::kFigures, &BatteryResult::decision) <
             std::ssize(result.batteries);
}

std::string outcomes(const Result& result) {
  const bool is_mixed = std::ranges::count_if(result.batteries, was_judged) > 1;
  bool adds_to_headline = is_mixed;
  std::vector<std::string> parts;
  for (const BatteryResult& battery : result.batteries) {
    if (!battery.passed) {
      if (!result.shard || battery.is_tallied || battery.bits > 0) continue;
      parts.push_back("the last shard runs " + battery.title);
      adds_to_headline = true;
      continue;
    }
    std::string& part =
        parts.emplace_back((*battery.passed ? "passes " : "fails ") + battery.title);
    if (battery.is_tallied && *battery.passed && parts.size() == 1)
      part += fmt::format(" with {} of {}", result.verdict.score, result.verdict.of);
    if ((*battery.passed || was_ruled(battery)) && !battery.remark.empty()) {
      part += fmt::format(" ({})", battery.remark);
      adds_to_headline = true;
    }
    if (battery.takes_span) {
      part += fmt::format(" ({} {})", *battery.passed ? "no failure up to" : "within",
                          count_of(battery.bits / 8, "byte"));
      adds_to_headline = true;
    }
    if (is_mixed && was_ruled(battery)) part += " " + describe_rule(battery);
  }
  std::string text = adds_to_headline ? fmt::format("It {}.", fmt::join(parts, "; ")) : "";
  if (std::ranges::any_of(result.batteries, was_ruled))
    text += describe_shared_rate(result) + describe_chance_failures(result);
  return text.starts_with(' ') ? text.substr(1) : text;
}

std::string headline(const Result& result) {
  if (!has_verdict(result))
    return "No verdict: " + result.batteries[0].title + " gives only figures" + omissions(result);
  if (std::ranges::any_of(result.batteries, was_ruled))
    return ruled_headline(result) + omissions(result);
  const Verdict& verdict = result.verdict;
  const bool values_fail = std::ranges::any_of(result.batteries, [](const BatteryResult& battery) {
    return battery.reads_values && battery.passed == false;
  });
  std::string line = verdict.passed ? kPass
                     : values_fail  ? "FAIL: these values have a defect"
                                    : "FAIL: these bits have a defect";
  if (result.settings.rule == Rule::kNist) {
    if (verdict.marked_rows > 0) line = "FAIL: " + count_of(verdict.marked_rows, "row") + " marked";
    line += fmt::format(" ({})", describe_nist_rule(verdict.false_alarm_rate));
  } else {
    line += fmt::format(" ({} false-alarm rate {} {})", describe_evidence(verdict),
                        verdict.approximate ? "approximately" : "at most",
                        percent(verdict.false_alarm_rate));
  }
  return line + omissions(result);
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
  } else if (!verdict.passed && verdict.marked_rows == 0 &&
             std::ranges::any_of(result.batteries, [](const BatteryResult& battery) {
               return battery.is_tallied && battery.passed == false;
             })) {
    sentences.emplace_back(
        "NIST's per-row rule marks no row: it does not pool sequences, or weigh extreme p-values.");
  }
  std::ranges::copy(size_caveat(result), std::back_inserter(sentences));
  sentences.insert(sentences.end(), result.source.notes.begin(), result.source.notes.end());
  if (result.control) sentences.push_back(describe_control(*result.control, verdict.passed));
  std::ranges::copy(next_step(result), std::back_inserter(sentences));
  return sentences;
}

std::vector<std::string> size_caveat(const Result& result) {
  if (!result.verdict.passed || result.sequence_rows().empty() ||
      result.sequences >= stats::kSequencesForUniformity)
    return {};
  return {fmt::format("A run of {} reveals only gross defects.",
                      count_of(result.sequences, "sequence"))};
}

std::string describe_control(const Result& control, bool passed) {
  // What a control was read as starts with where it comes from, unless it is an RNS table's draws.
  const std::string& read_as = control.source.read_as;
  const std::size_t end = read_as.rfind(": ");
  const std::string input = end == std::string::npos
                                ? "its input"
                                : fmt::format("its input, {},", read_as.substr(0, end));
  if (!has_verdict(control))
    return fmt::format("Control: {} has its figures in the report.", input);
  const Verdict& verdict = control.verdict;
  return fmt::format(
      "Control: {} {} with {} of {} on {}{}.", input, verdict.passed ? "passes" : "fails",
      verdict.score, verdict.of, describe_sizes(control),
      verdict.passed && passed ? ", so the pass may be due to the input and not the model" : "");
}

std::string describe_sizes(const Result& result) {
  const auto sizes_of = [](const BatteryResult& battery) {
    const std::string bits = count_of(battery.bits, "bit");
    return battery.is_tallied || battery.has_samples
               ? fmt::format(
                     "{} of {}",
                     count_of(battery.sequences, battery.is_tallied ? "sequence" : "sample"), bits)
               : bits;
  };
  const BatteryResult& first = result.batteries.front();
  std::string text = sizes_of(first);
  for (const BatteryResult& other : std::span(result.batteries).subspan(1)) {
    if (other.is_tallied || other.bits == 0 || other.may_read_on()) continue;
    text += fmt::format(", and the first {} by {}", sizes_of(other), other.title);
  }
  const bool is_stream = result.source.supply == Supply::kStream;
  if (result.bits_left_over) {
    return text + fmt::format("; {}{} left over", is_stream ? "the stream ended there, with " : "",
                              count_of(*result.bits_left_over, "bit"));
  }
  return is_stream ? text + "; the stream was read no further" : text;
}

std::string describe_score(const Result& result) {
  return fmt::format(
      "Score {}/{}: the tests with no row marked (outside NIST's limits), on {} p-values at alpha "
      "{}",
      result.verdict.score, result.verdict.of,
      result.settings.method == Method::kNist ? "NIST's" : "corrected", result.settings.alpha);
}

Pairs main_findings(const Verdict& verdict) {
  constexpr std::size_t kMostFindings = 4;
  Pairs pairs;
  std::set<std::string_view> tests;
  for (const Finding& finding : verdict.findings) {
    if (!tests.insert(finding.test).second || tests.size() > kMostFindings) continue;
    pairs.emplace_back(finding.symptom,
                       row_name(finding.test, finding.label) + ": " + finding.evidence);
  }
  if (tests.size() > kMostFindings)
    pairs.emplace_back("and " + count_of(tests.size() - kMostFindings, "more test"), "");
  return pairs;
}

std::string describe_hash(const Result& result) {
  return fmt::format("{} of the {} tested", result.sha256,
                     result.hashed_bits ? "first " + count_of(*result.hashed_bits, "bit") : "bits");
}

Pairs provenance(const Result& result) {
  constexpr std::size_t kMostHashes = 4;
  Pairs pairs{{"Source", result.source.name},
              {"Read as", result.source.read_as},
              {"Tested", describe_sizes(result)}};
  if (result.parts.empty()) pairs.emplace_back("SHA-256", describe_hash(result));
  for (const BatteryResult& battery : result.batteries) {
    const auto is_shown = [&](const FileDigest& file) { return file.sha256 == battery.sha256; };
    if (!battery.sha256.empty() && battery.sha256 != result.sha256 && result.parts.empty() &&
        std::ranges::none_of(result.files, is_shown))
      pairs.emplace_back("", battery.sha256 + " of those read by " + battery.title);
  }
  for (const Part& part :
       std::span(result.parts).first(std::min(result.parts.size(), kMostHashes))) {
    pairs.emplace_back(
        part.first == 0 ? "SHA-256" : "",
        fmt::format("{} of sequences {} to {}", part.sha256, with_commas(part.first + 1),
                    with_commas(part.first + part.sequences)));
  }
  if (result.parts.size() > kMostHashes)
    pairs.emplace_back("",
                       "and those of " + count_of(result.parts.size() - kMostHashes, "more shard"));
  for (const FileDigest& file :
       std::span(result.files).first(std::min(result.files.size(), kMostHashes))) {
    if (file.sha256 != result.sha256) pairs.emplace_back("", file.sha256 + " of " + file.path);
  }
  for (const auto& [key, value] : result.settings.notes)
    pairs.emplace_back("Note", fmt::format("{}={}", key, value));
  return pairs;
}

std::string format_p(double p_value) {
  if (p_value < 1e-300) return "< 1e-300";
  return p_value < 1e-4 ? fmt::format("{:.1e}", p_value) : fmt::format("{:.4f}", p_value);
}

std::string few_of(std::span<const std::string> names) {
  const auto shown = names.first(std::min<std::size_t>(names.size(), 3));
  const std::size_t more = names.size() - shown.size();
  return fmt::format("{}{}", fmt::join(shown, ", "),
                     more > 0 ? fmt::format(" and {} more", more) : "");
}

std::string row_name(const std::string& test, const std::string& label) {
  return label.empty() ? test : test + " " + label;
}

std::string short_test_name(std::string name) {
  for (const auto& [from, to] : {std::pair{"CumulativeSums", "CuSums"},
                                 {"OverlappingTemplate", "Overlapping"},
                                 {"RandomExcursions", "Excursions"},
                                 {"Approximate", "Approx"},
                                 {" all sequences", ", pooled"}})
    boost::replace_first(name, from, to);
  return name;
}

}  // namespace bitassay::reports
