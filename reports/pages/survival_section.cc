#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "core/base/text.h"
#include "pages/lot_parts.h"

namespace bitassay::reports {
namespace {

constexpr std::size_t kMostRankedSingly = 32;

std::string rank_text(const Standing& standing) {
  return standing.rank ? with_commas(*standing.rank) : "-";
}

// The test with the strongest evidence, and what it says of the generator.
std::string cause_of(const Standing& standing, const Roster& roster) {
  const std::optional<std::size_t> kept = roster.members()[standing.source].result;
  if (!standing.failed || !kept) return "";
  const Result& result = roster.comparison.results[*kept];
  const BatteryResult* battery = result.battery(standing.battery);
  const auto& findings = result.verdict.findings;
  const auto strongest = std::ranges::find_if(findings, [&](const Finding& one) {
    return battery != nullptr && battery->has_test(one.test);
  });
  return strongest == findings.end() ? "" : strongest->test;
}

Figure survival_figure(const std::vector<Standing>& standings) {
  return {"survival", "How much data each source passed, on a logarithmic scale.", [standings] {
            Chart chart{"",
                        {.label = "MiB", .logarithmic = true},
                        {},
                        {{Style::kDots, {"no failure up to here"}, Tone::kPass},
                         {Style::kDots, {"fails by here"}, Tone::kFail}},
                        kPageWidth};
            for (const Standing& one : standings) {
              chart.layers[int(one.failed)].series.add(double(one.bits) / (8 << 20),
                                                       double(chart.y.names.size()));
              chart.y.names.push_back(one.name);
            }
            std::erase_if(chart.layers, [](const Layer& layer) { return layer.series.x.empty(); });
            return std::vector{draw(chart)};
          }};
}

}  // namespace

Section survival_section(const Roster& roster) {
  const std::vector<Standing>& standings = roster.standings;
  if (standings.empty()) return {};
  const std::vector<BatteryOutcome>& outcomes = roster.members()[standings[0].source].batteries;
  const std::string& title =
      std::ranges::find(outcomes, standings[0].battery, &BatteryOutcome::id)->title;
  Table table{"Ranked by how much data they pass in " + title,
              {"Source", "Rank", "Outcome", "Failing test"}};
  // In a large lot, those that came equally far are one line.
  const bool is_large = standings.size() > kMostRankedSingly;
  const auto are_joined = [&](const Standing& a, const Standing& b) {
    return is_large && a.rank == b.rank && a.failed == b.failed;
  };
  for (const auto equals : standings | std::views::chunk_by(are_joined)) {
    const Standing& last = equals.back();
    table.body.push_back({equals.size() == 1 ? last.name : count_of(equals.size(), "source"),
                          rank_text(last),
                          {last.outcome(), tone_of(!last.failed)},
                          equals.size() == 1 ? cause_of(last, roster) : ""});
  }
  table.note = fmt::format(
      "Sources rank by how much data they pass in {}. Those that do not fail share the first "
      "place",
      title);
  table.note +=
      std::ranges::all_of(standings, [](const Standing& one) { return one.rank.has_value(); })
          ? "."
          : ", except that one has no rank if it was tested on less data than it took another to "
            "fail.";
  if (roster.lot && !roster.lot->groups.empty()) table.note += " Each source's median run counts.";
  Section section{"Ranking", {table}};
  if (!is_large) section.blocks.emplace_back(survival_figure(standings));
  return section;
}

void add_standings(std::vector<Suite>& suites, const Roster& roster) {
  for (const Standing& one : roster.standings) {
    suites[one.source].cases.push_back(
        {"Survival", Case::State::kPassed,
         fmt::format("rank {} of {}: {}", rank_text(one), with_commas(roster.standings.size()),
                     one.outcome())});
  }
}

void add_standings(Table& tidy, const Roster& roster) {
  for (const Standing& one : roster.standings) {
    const KeyValues known{{"source", one.name},
                          {"test", "Survival"},
                          {"label", one.rank ? fmt::to_string(*one.rank) : ""},
                          {"flagged", fmt::to_string(one.failed)},
                          {"failed", fmt::to_string(one.failed)},
                          {"verdict", verdict_cell(!roster.fails(one.source)).text},
                          {"battery", "ranking"},
                          {"counts", one.outcome()}};
    tidy.body.push_back(tidy_line(tidy, known));
  }
}

}  // namespace bitassay::reports
