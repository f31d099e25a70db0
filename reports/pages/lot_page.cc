#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "core/base/text.h"
#include "core/settings/table.h"
#include "lines.h"
#include "pages/lot_parts.h"
#include "wording.h"

namespace bitassay::reports {
namespace {

constexpr std::size_t kMostInWholeGrid = 32;
constexpr std::size_t kMostFailuresListed = 20;
constexpr std::size_t kMostDetailsOnTerminal = 2;

using Columns = std::vector<const BatteryOutcome*>;  // The first outcome of each battery.

Columns columns_of(const Roster& roster) {
  Columns columns;
  for (const LotMember& member : roster.members()) {
    for (const BatteryOutcome& battery : member.batteries) {
      if (std::ranges::count(columns, battery.id, &BatteryOutcome::id) == 0)
        columns.push_back(&battery);
    }
  }
  return columns;
}

std::string column_heading(const BatteryOutcome& column) {
  return heading_of({.id = column.id, .title = column.title});
}

Cell outcome_cell(const LotMember& member, const std::string& id) {
  const auto battery = std::ranges::find(member.batteries, id, &BatteryOutcome::id);
  if (battery == member.batteries.end() || !battery->passed) return "-";
  if (battery->fails_lot) return {*battery->passed ? "Pass, but p too low" : "Fail", Tone::kFail};
  return *battery->passed ? Cell("Pass", Tone::kPass) : Cell("Fail, not counted", Tone::kMarked);
}

Cell pair_cell(const Roster& roster, std::size_t i) {
  constexpr std::array kWords{"Same as ", "Complement of ", "Overlaps ", "Correlated with "};
  const PairFinding* pair = roster.pair_of[i];
  if (pair == nullptr) return {"Pass", Tone::kPass};
  return {kWords[int(pair->kind)] + roster.name(pair->first == i ? pair->second : pair->first),
          roster.lot->fails_by_pairs() ? Tone::kFail : Tone::kMarked};
}

Cells grid_head(const Roster& roster, const Columns& columns) {
  Cells head{"Source"};
  for (const BatteryOutcome* column : columns) head.emplace_back(column_heading(*column));
  if (roster.has_pair_checks()) head.emplace_back("Pair checks");
  head.insert(head.end(), {"Own p", "Verdict"});
  return head;
}

Cells grid_line(const Roster& roster, const Columns& columns, std::size_t i) {
  const LotMember& member = roster.members()[i];
  Cells cells{member.source.name};
  for (const BatteryOutcome* column : columns) cells.push_back(outcome_cell(member, column->id));
  if (roster.has_pair_checks()) cells.push_back(pair_cell(roster, i));
  cells.insert(cells.end(), {format_p(member.p_value), verdict_cell(!roster.fails(i))});
  return cells;
}

// In a large lot those that pass are one line.
Table leading_grid(const Roster& roster, const Columns& columns) {
  const std::size_t sources = roster.members().size();
  Table table{"Each source by battery", grid_head(roster, columns)};
  std::vector<std::size_t> passes(table.head.size());
  std::size_t others = 0;
  double least = 1;
  for (std::size_t i = 0; i < sources; ++i) {
    Cells cells = grid_line(roster, columns, i);
    if (sources <= kMostInWholeGrid || roster.fails(i)) {
      table.body.push_back(std::move(cells));
      continue;
    }
    ++others;
    least = std::min(least, roster.members()[i].p_value);
    for (std::size_t k = 0; k < cells.size(); ++k)
      passes[k] += std::size_t(cells[k].tone == Tone::kPass);
  }
  if (others == 0) return table;
  Cells& cells = table.body.emplace_back(
      Cells{(others == sources ? "All " : "The other ") + count_of(others, "source")});
  for (std::size_t k = 1; k + 2 < passes.size(); ++k)
    cells.emplace_back(passes[k] == 0 ? "-" : with_commas(passes[k]) + " pass");
  cells.insert(cells.end(), {format_p(least) + " and up", verdict_cell(true)});
  return table;
}

Figure grid_figure(const std::shared_ptr<const Roster>& roster, const Columns& columns) {
  constexpr std::size_t kMostLabels = 25;
  return {"lot",
          "Each source by battery, in the order given. Marked means a failure that chance "
          "explains, so it is not counted.",
          [=] {
            const std::size_t sources = roster->members().size();
            const Cells head = grid_head(*roster, columns);
            Map map;
            for (std::size_t k = 1; k + 2 < head.size(); ++k)
              map.rows.emplace_back(head[k].text, std::vector<Map::Square>());
            for (std::size_t i = 0; i < sources; ++i) {
              const bool is_labelled = i % ((sources - 1) / kMostLabels + 1) == 0;
              map.columns.push_back({is_labelled ? abridged(roster->name(i), 16) : ""});
              const Cells cells = grid_line(*roster, columns, i);
              for (std::size_t k = 0; k < map.rows.size(); ++k) {
                const Tone tone = cells[k + 1].tone;
                map.rows[k].second.push_back({tone, tone > Tone::kPass ? roster->name(i) : ""});
              }
            }
            return std::vector{draw(map)};
          }};
}

List list_failures(const Roster& roster) {
  List list;
  std::size_t failing = 0;
  for (const LotMember& member : roster.members()) {
    if (!member.fails_lot || ++failing > kMostFailuresListed) continue;
    list.items.push_back(
        fmt::format("{}: {}.", member.source.name,
                    member.finding.empty() ? "NIST's per-row rule marks a row" : member.finding));
  }
  if (failing > kMostFailuresListed)
    list.items.push_back("And " + count_of(failing - kMostFailuresListed, "more source") +
                         " in the grid.");
  return list;
}

std::uint64_t bits_tested(const LotMember& member) {
  return member.batteries.empty() ? 0 : member.batteries.front().bits;
}

std::string describe_amounts(const Roster& roster) {
  const auto [least, most] = std::ranges::minmax_element(roster.members(), {}, bits_tested);
  if (bits_tested(*least) == bits_tested(*most))
    return fmt::format("Each source was tested on {}.", count_of(bits_tested(*least), "bit"));
  return fmt::format("The amounts tested range from {} ({}) to {} ({}).",
                     count_of(bits_tested(*least), "bit"), least->source.name,
                     count_of(bits_tested(*most), "bit"), most->source.name);
}

void add_details(std::vector<Section>& sections, const Roster& roster) {
  std::size_t shown = 0;
  for (const LotMember& member : roster.members()) {
    if (!member.fails_lot || !member.result || shown == kMaxKeptResults) continue;
    const Results one(&roster.comparison.results[*member.result], 1);
    const bool on_terminal = shown++ < kMostDetailsOnTerminal;
    Section section = reasons_for(one[0]);
    section.blocks.insert(section.blocks.begin(),
                          Paragraph{member.source.name + ": " + headline(one[0]) + "."});
    std::ranges::move(result_tables(one).blocks, std::back_inserter(section.blocks));
    sections.push_back({"Details of " + member.source.name, section.blocks, on_terminal});
    sections.push_back({"", provenance_of(one).blocks, false});
  }
  if (std::ranges::count(roster.members(), true, &LotMember::fails_lot) > std::ptrdiff_t(shown)) {
    sections.push_back({"",
                        {Paragraph{fmt::format("Only the first {} that fail have details here; "
                                               "`bitassay run` gives those of any other.",
                                               shown)}},
                        false});
  }
}

Section every_source(const Roster& roster, const Columns& columns) {
  Table table{"Every source", grid_head(roster, columns)};
  table.head.emplace_back("SHA-256");
  for (std::size_t i = 0; i < roster.members().size(); ++i) {
    table.body.emplace_back(grid_line(roster, columns, i))
        .emplace_back(roster.members()[i].sha256.substr(0, 16));
  }
  table.note =
      "Only the start of each SHA-256 of the bits tested is shown. The .json file has it whole.";
  return {.title = "Appendix", .blocks = {table}, .on_terminal = false, .starts_page = true};
}

// Of each battery that gives no verdict.
void add_figure_tables(Section& section, const Roster& roster, const Columns& columns) {
  for (const BatteryOutcome* column : columns) {
    if (column->figures.empty()) continue;
    Table table{"The figures of " + column->title, {"Source"}};
    for (const auto& [name, figure] : column->figures) table.head.emplace_back(name);
    for (const LotMember& member : roster.members()) {
      const auto own = std::ranges::find(member.batteries, column->id, &BatteryOutcome::id);
      if (own == member.batteries.end() || own->figures.size() != column->figures.size()) continue;
      Cells& cells = table.body.emplace_back(Cells{member.source.name});
      // What follows a semicolon is the ideal, which is the same for all.
      for (const auto& [name, figure] : own->figures)
        cells.emplace_back(figure.substr(0, figure.find(';')));
    }
    section.blocks.emplace_back(std::move(table));
  }
}

}  // namespace

Section lot_provenance(const Lot& lot) {
  Table table{"", {}};
  const std::vector<std::string> options = as_options(lot.settings);
  table.body.push_back(
      {"Options", options.empty() ? "the defaults" : fmt::to_string(fmt::join(options, " "))});
  add_run_facts(table, lot);
  return {"Settings and provenance", {table}, false};
}

std::vector<Section> lot_sections(const std::shared_ptr<const Roster>& roster, bool is_titled) {
  const Columns columns = columns_of(*roster);
  Section lead{"", {leading_grid(*roster, columns), grid_figure(roster, columns)}};
  List findings = list_failures(*roster);
  std::ranges::move(list_pairs(*roster).items, std::back_inserter(findings.items));
  Section method = lot_method(*roster);
  method.title = "The sources together";
  std::string amounts = describe_amounts(*roster);
  for (const std::string& note : roster->lot ? roster->lot->notes : std::vector<std::string>())
    amounts += " " + note;
  method.blocks.insert(method.blocks.begin(), Paragraph{amounts});

  std::vector<Section> sections{lead};
  if (!findings.items.empty()) sections.push_back({"Findings", {findings}});
  if (!roster->standings.empty()) sections.push_back(survival_section(*roster));
  sections.push_back(meaning_of({}));
  if (is_titled) sections.push_back(signatures());
  sections.push_back(method);
  if (roster->lot) sections.push_back(lot_provenance(*roster->lot));
  add_details(sections, *roster);
  sections.push_back(every_source(*roster, columns));
  add_figure_tables(sections.back(), *roster, columns);
  return sections;
}

}  // namespace bitassay::reports
