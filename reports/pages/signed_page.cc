#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/stats/marks.h"
#include "lines.h"
#include "pages/pages.h"
#include "wording.h"

// The parts of a report to sign: its particulars, each standard's outcome, and every row.
namespace bitassay::reports {
namespace {

constexpr std::size_t kLinesOnFirstPage = 34;

struct JudgedRow {
  std::string test;
  std::string label;
  std::string result;  // What was seen, beside what is needed.
  Tone tone;
  double strength;  // The lower, the nearer to failing.
};

std::string beside_limits(const Row& row, const Result& result) {
  const Settings& settings = result.settings;
  const std::uint64_t total = row.tally.total;
  const Summary& summary = row.tally.of(settings.method);
  if (total == 0) return "applied to no sequence";
  if (result.sequences == 1)
    return fmt::format("p-value {}; needs {}", format_p(summary.least), settings.alpha);
  const auto [fewest, most] = stats::pass_limits(total, settings.alpha);
  const Mark row_mark = mark(row, settings);
  std::string text =
      fmt::format("{} of {}; needs {}", with_commas(summary.passed), with_commas(total),
                  with_commas(std::max<std::uint64_t>(fewest, 1)));
  if (row_mark.bad_proportion && summary.passed > most) text += " to " + with_commas(most);
  if (row_mark.uniformity) {
    text += fmt::format(". Uniformity {}; needs {}", format_p(*row_mark.uniformity),
                        format_p(stats::kUniformityLimit));
  }
  return text;
}

std::vector<JudgedRow> rows_to_sign(const Result& result, const BatteryResult& battery) {
  std::vector<JudgedRow> rows;
  for (const Row& row : result.rows_of(battery)) {
    const Summary& summary = row.tally.of(result.settings.method);
    const double rate =
        double(summary.passed) / double(std::max<std::uint64_t>(row.tally.total, 1));
    rows.push_back({row.test, row.spec.label, beside_limits(row, result), tone_of(row, result),
                    result.sequences == 1 ? summary.least : rate});
  }
  for (const Finding* finding : findings_without_rows(result, battery)) {
    rows.push_back({row_name(finding->test, finding->label), "",
                    fmt::format("{}; p-value {}", finding->evidence, format_p(finding->p_value)),
                    result.settings.rule == Rule::kNist ? Tone::kMarked : Tone::kFail, 0});
  }
  for (const Evidence& row : battery.rows) {
    std::string text = row.counts;
    if (battery.decision == Decision::kSharedRate)
      text += fmt::format("{}p-value {}", text.empty() ? "" : "; ", format_p(row.p_value));
    rows.push_back({row.test, row.label, text, tone_of(row, battery, result), row.p_value});
  }
  for (const Skipped& skipped : result.skipped) {
    if (battery.has_test(skipped.test))
      rows.push_back({skipped.test, "", "skipped: " + skipped.reason, Tone::kPlain, 1});
  }
  return rows;
}

Cells line_to_sign(const JudgedRow& row) {
  constexpr std::array kJudgements{"-", "Pass", "Marked", "Fail"};
  return {row_name(row.test, row.label), row.result, {kJudgements[int(row.tone)], row.tone}};
}

Cells battery_line(const BatteryResult& battery) {
  std::string text = count_of(battery.bits, "bit");
  if (battery.is_tallied || battery.has_samples)
    text = count_of(battery.sequences, battery.is_tallied ? "sequence" : "sample") + " of " + text;
  if (battery.decision == Decision::kOwnRule) text += ", by " + battery.rule;
  Cells cells{heading_of(battery), text,
              battery.passed ? verdict_cell(*battery.passed) : Cell("No verdict")};
  for (Cell& cell : cells) cell.is_heading = true;
  return cells;
}

bool is_weaker(const JudgedRow& a, const JudgedRow& b) {
  return std::pair(a.tone, -a.strength) > std::pair(b.tone, -b.strength);
}

// Each test's weakest row. A battery that only accompanies another gives those that fail, and
// figures with no verdict are all given.
std::vector<JudgedRow> weakest_rows(const Result& result, const BatteryResult& battery) {
  std::vector<JudgedRow> all = rows_to_sign(result, battery);
  if (battery.decision == Decision::kFigures) return all;
  std::vector<JudgedRow> weakest;
  for (const JudgedRow& row : all) {
    const auto same = std::ranges::find(weakest, row.test, &JudgedRow::test);
    if (same == weakest.end()) {
      weakest.push_back(row);
    } else if (is_weaker(row, *same)) {
      *same = row;
    }
  }
  for (JudgedRow& row : weakest) {
    if (const auto rows = std::ranges::count(all, row.test, &JudgedRow::test); rows > 1)
      row.label += fmt::format("{}(weakest of {})", row.label.empty() ? "" : " ", rows);
  }
  std::erase_if(weakest,
                [&](const JudgedRow& row) { return battery.share > 0 && row.tone <= Tone::kPass; });
  return weakest;
}

// Shortens the longest lists, from their strongest, until all fit. Returns whether it had to.
bool fit_to_page(std::vector<std::vector<JudgedRow>>& lists, std::size_t other_lines) {
  std::size_t lines = other_lines + lists.size();
  for (const auto& rows : lists) lines += rows.size();
  const bool is_long = lines > kLinesOnFirstPage;
  for (; lines > std::max(kLinesOnFirstPage, other_lines + 2 * lists.size()); --lines) {
    auto& rows = *std::ranges::max_element(lists, {}, std::ranges::size);
    rows.erase(std::prev(std::max_element(rows.rbegin(), rows.rend(), is_weaker).base()));
  }
  return is_long;
}

Section every_row(const Result& result) {
  Section section{.title = "Appendix: every row", .on_terminal = false, .starts_page = true};
  for (const BatteryResult& battery : result.batteries) {
    Table table{heading_of(battery), {"Row", "Result, and what it needs", "Judgement"}};
    for (const JudgedRow& row : rows_to_sign(result, battery))
      table.body.push_back(line_to_sign(row));
    if (!table.body.empty()) section.blocks.emplace_back(std::move(table));
  }
  return section;
}

}  // namespace

void add_particulars(Page& page, KeyValues notes) {
  if (auto title = notes.extract(kTitleNote)) page.heading = title.mapped();
  // Who tested what comes first.
  constexpr std::array<std::string_view, 3> kFirst{"Laboratory", "Device", "Operator"};
  for (const auto& [key, value] : notes)
    page.particulars.emplace_back(heading_of({.id = "", .title = key}), value);
  std::ranges::stable_sort(page.particulars, {},
                           [&](const auto& note) { return std::ranges::find(kFirst, note.first); });
}

bool is_for_signing(const Result& result) {
  return result.settings.notes.contains(kTitleNote) ||
         std::ranges::count(result.batteries, Decision::kOwnRule, &BatteryResult::decision) > 0;
}

Table outcomes_by_standard(const Result& result, const std::vector<Cells>& more) {
  Table table{"Outcome by standard", {"Standard and test", "Result, and what it needs", "Outcome"}};
  std::vector<std::vector<JudgedRow>> lists;
  for (const BatteryResult& battery : result.batteries)
    lists.push_back(weakest_rows(result, battery));
  if (fit_to_page(lists, more.size()))
    table.note = "Only each standard's weakest tests fit here; the appendix has them all. ";
  bool any_marked = false;
  for (std::size_t i = 0; i < lists.size(); ++i) {
    table.body.push_back(battery_line(result.batteries[i]));
    for (const JudgedRow& row : lists[i]) {
      table.body.push_back(line_to_sign(row));
      any_marked |= row.tone == Tone::kMarked;
    }
  }
  table.body.insert(table.body.end(), more.begin(), more.end());
  if (any_marked) {
    table.note +=
        "Marked means that a row is outside its limits, as often happens by chance, and does not "
        "decide the outcome. ";
  }
  table.note +=
      "A pass means that these tests found no defect in these bits. It is not a certification, and "
      "no evidence of cryptographic security.";
  return table;
}

Section signatures() {
  Table table{"", {"", "Name", "Date", "Signature"}};
  for (const char* role : {"Tested by", "Reviewed by"}) table.body.push_back({role, "", "", ""});
  table.is_form = true;
  return {"", {table}, false};
}

// The first page stands alone. What backs it up starts on the next.
void lay_out_for_signing(Page& page, const Result& result, const std::vector<Cells>& more) {
  const Results results(&result, 1);
  page.particulars.emplace_back("Source",
                                result.source.name + ", read as " + result.source.read_as);
  if (result.parts.empty())
    page.particulars.emplace_back("SHA-256",
                                  result.hashed_bits ? describe_hash(result) : result.sha256);
  page.particulars.emplace_back("Tested",
                                fmt::format("{}, by bitassay {}", result.time, result.version));
  Section reasons = reasons_for(result);
  Section first;
  if (!outcomes(result).empty()) {
    first.blocks.push_back(reasons.blocks.front());
    reasons.blocks.erase(reasons.blocks.begin());
  }
  first.blocks.emplace_back(outcomes_by_standard(result, more));
  page.sections = {first};
  if (!page.heading.empty()) page.sections.push_back(signatures());
  reasons.title = "Findings";
  Section provenance = provenance_of(results);
  (reasons.blocks.empty() ? provenance : reasons).starts_page = true;
  page.sections.insert(page.sections.end(),
                       {reasons, provenance, result_figures(results), every_row(result)});
}

}  // namespace bitassay::reports
