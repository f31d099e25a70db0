#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "bitassay/report.h"
#include "wording.h"

namespace bitassay {
namespace {

constexpr std::size_t kMostFindings = 4;
constexpr std::size_t kMostFiles = 4;
constexpr std::size_t kRowsShownApart = 2;

using Rows = std::span<const Row>;

// The strongest of each test.
std::string list_findings(const Verdict& verdict) {
  std::string text;
  std::set<std::string_view> tests;
  for (const Finding& finding : verdict.findings) {
    if (!tests.insert(finding.test).second || tests.size() > kMostFindings) continue;
    text +=
        fmt::format("  - {}\n    {}: {}\n", finding.symptom,
                    printable(reports::row_name(finding.test, finding.label)), finding.evidence);
  }
  if (tests.size() > kMostFindings) {
    text += fmt::format("  - and {}\n", count_of(tests.size() - kMostFindings, "more test"));
  }
  return text;
}

std::string list_provenance(const Result& result) {
  std::string text;
  const auto add = [&](std::string_view key, const std::string& value) {
    text += fmt::format("{:<9}{}\n", key, printable(value));
  };
  add("Source", result.source.name);
  add("Read as", result.source.read_as);
  add("Tested", reports::describe_sizes(result));
  add("SHA-256", result.sha256 + " of the bits tested");
  for (const FileDigest& file :
       std::span(result.files).first(std::min(result.files.size(), kMostFiles))) {
    if (file.sha256 != result.sha256) add("", file.sha256 + " of " + file.path);
  }
  for (const auto& [key, value] : result.settings.notes)
    add("Note", fmt::format("{}={}", key, value));
  return text;
}

std::string table_line(std::string_view name, std::string_view first, std::string_view second,
                       std::string_view judgement) {
  return fmt::format("{:<34}{:>10}{:>12}  {}\n", printable(name), first, second, judgement);
}

// One row, or several as one: their mean pass rate, or with one sequence their least p-value.
std::string summarise(const std::string& name, Rows rows, const Result& result) {
  const Settings& settings = result.settings;
  std::uint64_t total = 0;
  std::uint64_t passed = 0;
  double least = 1;
  std::size_t applied = 0;
  std::size_t uniform = 0;
  std::size_t marked = 0;
  std::size_t failed = 0;
  std::optional<double> uniformity;
  for (const Row& row : rows) {
    const Mark row_mark = mark(row.tally, settings.method, settings.alpha);
    total += row.tally.total;
    passed += row.tally.of(settings.method).passed;
    least = std::min(least, row.tally.of(settings.method).least);
    applied += std::size_t(row.tally.total > 0);
    uniform += std::size_t(row_mark.uniformity && !row_mark.bad_uniformity);
    marked += std::size_t(row_mark.flagged());
    failed += std::size_t(settings.rule == Rule::kNist ? row_mark.flagged() : row.failed);
    if (row_mark.uniformity) uniformity = row_mark.uniformity;
  }
  if (applied == 0) return table_line(name, "n/a", "", "applied to no sequence");

  const bool joined = rows.size() > 1;
  std::string judgement = marked > 0 ? "Marked" : "Pass";
  if (failed > 0) judgement = "Fail";
  std::string uniformity_cell = result.sequences > 1 ? "-" : "";
  if (uniformity) {
    uniformity_cell =
        joined ? fmt::format("{}/{}", uniform, applied) : fmt::format("{:.6f}", *uniformity);
  }
  if (joined) {
    judgement = failed + marked == 0 ? fmt::format("Pass {0}/{0}", applied)
                                     : fmt::format("{} in {} of {}", judgement,
                                                   failed > 0 ? failed : marked, applied);
  }
  const std::string first = result.sequences == 1
                                ? fmt::format("{:.6f}", least)
                                : fmt::format("{:.3f}", double(passed) / double(total));
  return table_line(result.sequences == 1 && joined ? name + " (least)" : name, first,
                    uniformity_cell, judgement);
}

std::string list_tests(const Result& result, bool every_row) {
  std::string text = result.sequences == 1
                         ? table_line("Test", "p-value", "", "Judgement")
                         : table_line("Test", "Pass rate", "Uniformity", "Judgement");
  for (auto first = result.rows.begin(); first != result.rows.end();) {
    const Rows rows(first, std::find_if(first, result.rows.end(),
                                        [&](const Row& row) { return row.test != first->test; }));
    first += std::ssize(rows);
    if (!every_row && rows.size() > kRowsShownApart) {
      text += summarise(rows[0].test, rows, result);
      continue;
    }
    for (const Row& row : rows) {
      text += summarise(reports::row_name(row.test, row.spec.label), {&row, 1}, result);
    }
  }
  for (const Skipped& skipped : result.skipped) {
    text += table_line(skipped.test, "", "", "skipped: " + skipped.reason);
  }
  return text;
}

}  // namespace

std::string to_table(const Result& result, bool every_row) {
  std::string text = reports::headline(result) + "\n" + list_findings(result.verdict);
  for (const std::string& caveat : reports::caveats(result)) text += wrapped(caveat, "  ");
  text += "\n" + list_provenance(result) + "\n" + list_tests(result, every_row);
  return text + fmt::format(
                    "\nScore {}/{}: tests with no row marked by NIST's rule, on {} p-values "
                    "at alpha {}\n",
                    result.verdict.score, result.verdict.of,
                    result.settings.method == Method::kNist ? "NIST's" : "corrected",
                    result.settings.alpha);
}

}  // namespace bitassay
