#include <fmt/format.h>

#include "bitassay/report.h"
#include "core/base/text.h"
#include "core/stats/marks.h"
#include "lines.h"
#include "wording.h"

namespace bitassay {
namespace {

std::string list_findings(const Verdict& verdict) {
  std::string text;
  for (const auto& [symptom, evidence] : reports::main_findings(verdict)) {
    text += fmt::format("  - {}\n", printable(symptom));
    if (!evidence.empty()) text += fmt::format("    {}\n", printable(evidence));
  }
  return text;
}

std::string list_provenance(const Result& result) {
  std::string text;
  for (const auto& [key, value] : reports::provenance(result))
    text += fmt::format("{:<9}{}\n", key, printable(value));
  return text;
}

std::string table_line(std::string_view name, std::string_view first, std::string_view second,
                       std::string_view judgement) {
  return fmt::format("{:<34}{:>10}{:>12}  {}\n", printable(name), first, second,
                     printable(judgement));
}

std::string list_counts(const BatteryResult& battery, std::span<const reports::Line> lines) {
  const bool has_rule = battery.decision == Decision::kOwnRule;
  const auto format_line = [&](std::string_view name, std::string_view judgement,
                               std::string_view counts) {
    return fmt::format("{:<28}{:<{}}{}\n", printable(name), printable(judgement), has_rule ? 11 : 0,
                       printable(counts));
  };
  std::string text = "\n" + format_line(battery.title, has_rule ? "Judgement" : "",
                                        has_rule ? "Counts" : "Figure");
  for (const reports::Line& line : lines)
    text += format_line(line.name, line.judgement, line.figure);
  return text;
}

std::string list_tests(const Result& result, const BatteryResult& battery, bool every_row) {
  const std::vector<reports::Line> lines = reports::lines_of(result, battery, every_row);
  if (lines.empty()) return "";
  if (battery.decision != Decision::kSharedRate) return list_counts(battery, lines);
  const bool has_rates = battery.is_tallied && result.sequences > 1;
  const bool is_first = &battery == &result.batteries.front();
  std::string text =
      "\n" + table_line(battery.is_tallied && is_first ? "Test" : reports::heading_of(battery),
                        has_rates ? "Pass rate" : "p-value", has_rates ? "Uniformity" : "",
                        "Judgement");
  for (const reports::Line& line : lines) {
    text += table_line(
        line.shows_p && line.rows > 1 ? line.name + " (least)" : line.name,
        has_rates && line.shows_p ? "p " + line.figure : line.figure, line.uniformity,
        line.applied_to == 0
            ? line.judgement
            : fmt::format("{}, on {}", line.judgement, count_of(line.applied_to, "sequence")));
  }
  if (has_rates && result.sequences < stats::kSequencesForUniformity)
    text += fmt::format("Uniformity needs {} sequences.\n", stats::kSequencesForUniformity);
  if (battery.is_tallied && is_first) text += "\n" + reports::describe_score(result) + "\n";
  return text;
}

}  // namespace

std::string to_table(const Result& result, bool every_row) {
  std::string text = printable(reports::headline(result)) + "\n";
  if (const std::string outcomes = reports::outcomes(result); !outcomes.empty())
    text += wrapped(printable(outcomes), "  ");
  text += list_findings(result.verdict);
  for (const std::string& caveat : reports::caveats(result))
    text += wrapped(printable(caveat), "  ");
  text += "\n" + list_provenance(result);
  for (const BatteryResult& battery : result.batteries)
    text += list_tests(result, battery, every_row);
  return text;
}

}  // namespace bitassay
