#include "pages/lot_parts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/stats/gate.h"
#include "wording.h"

namespace bitassay::reports {
namespace {

constexpr std::size_t kMostPairsListed = 20;
constexpr std::size_t kMostRelationsListed = 5;

Drawing draw_distances(const HammingSpread& spread) {
  constexpr double kWidth = HammingSpread::kBinWidth;
  constexpr double kEdge = kWidth * (HammingSpread::kBins - 1) / 2;
  Chart chart{"",
              {.label = "Hamming distance, in standard deviations from half the bits",
               .spans = {-kEdge, kEdge}},
              {.label = "pairs", .spans = {0.5, 2}, .logarithmic = true},
              {{Style::kLine, {"by chance"}},
               {Style::kDots, {"seen"}},
               {Style::kDots, {"seen, there or further out"}, Tone::kFail}},
              kPageWidth};
  const auto above = [](double z) { return std::erfc(z / std::sqrt(2.0)) / 2; };
  for (std::size_t i = 0; i < HammingSpread::kBins; ++i) {
    const double z = kWidth * double(i) - kEdge;
    const double expected = double(spread.pairs) * (above(z - kWidth / 2) - above(z + kWidth / 2));
    if (expected >= 0.05) chart.layers[0].series.add(z, expected);
    if (spread.counts[i] > 0)
      chart.layers[std::abs(z) == kEdge ? 2 : 1].series.add(z, double(spread.counts[i]));
  }
  return draw(chart);
}

std::string describe_rate(const Lot& lot) {
  if (lot.settings.rule == Rule::kNist) {
    return "Each source is judged by NIST's per-row rule, with no allowance for their number. The "
           "pair checks are shown, and do not decide.";
  }
  std::string text = fmt::format(
      "The false-alarm rate is for all {} together, so a source fails only with a p-value of {} or "
      "less.",
      count_of(lot.members.size(), "source"), lot.source_rate);
  const auto by_chance = std::ranges::count_if(lot.members, [](const LotMember& member) {
    return !member.fails_lot &&
           std::ranges::count(member.batteries, std::optional(false), &BatteryOutcome::passed) > 0;
  });
  if (by_chance > 0) {
    text += fmt::format(
        " {} a battery's own rule with a higher p-value, as perfect sources sometimes do; that is "
        "shown, and does not fail the lot.",
        count_of(by_chance, "source") + (by_chance == 1 ? " fails" : " fail"));
  }
  return text;
}

Case pair_case(const Roster& roster, std::size_t i) {
  const PairFinding* pair = roster.pair_of[i];
  if (pair == nullptr) return {"Pair checks", Case::State::kPassed, "no other source is like it"};
  return {"Pair checks", roster.lot->fails_by_pairs() ? Case::State::kFailed : Case::State::kPassed,
          describe_pair(roster, *pair)};
}

Suite brief_suite(const LotMember& member) {
  const auto state = [](bool fails) { return fails ? Case::State::kFailed : Case::State::kPassed; };
  Suite suite{member.source.name,
              {{"Verdict", state(member.fails_lot),
                fmt::format("{}, p {}. {}", verdict_cell(!member.fails_lot).text,
                            format_p(member.p_value), member.finding)}}};
  for (const BatteryOutcome& battery : member.batteries) {
    if (!battery.passed) continue;
    suite.cases.push_back(
        {battery.id, state(battery.fails_lot),
         fmt::format("{}, p {}", *battery.passed ? "Pass" : "Fail", format_p(battery.p_value))});
  }
  return suite;
}

}  // namespace

Roster::Roster(const Comparison& whole)
    : comparison(whole), lot(whole.lot), standings(rank_by_survival(whole)) {
  for (std::size_t i = 0; !lot && i < whole.results.size(); ++i)
    apart_.emplace_back(stats::member_of(whole.results[i], std::nullopt)).result = i;
  pair_of.resize(members().size());
  if (!lot) return;
  for (const PairFinding& pair : lot->pairs) {
    for (const std::size_t i : {pair.first, pair.second}) {
      if (pair_of[i] == nullptr) pair_of[i] = &pair;
    }
  }
}

bool Roster::fails(std::size_t i) const {
  return members()[i].fails_lot || (pair_of[i] != nullptr && lot->fails_by_pairs());
}

std::string lot_headline(const Roster& roster) {
  const std::string sources = count_of(roster.members().size(), "source");
  const auto failing = std::ranges::count(roster.members(), true, &LotMember::fails_lot);
  std::vector<std::string> parts;
  if (failing > 0)
    parts.push_back(
        fmt::format("{} of {} {}", with_commas(failing), sources, failing == 1 ? "fails" : "fail"));
  if (roster.lot && roster.lot->fails_by_pairs()) {
    const auto paired = std::ssize(roster.pair_of) - std::ranges::count(roster.pair_of, nullptr);
    parts.push_back(fmt::format("{}{} are not independent", with_commas(paired),
                                failing > 0 ? "" : " of " + sources));
  }
  std::string line = parts.empty() ? "PASS: no defect found by these tests in " + sources
                                   : fmt::format("FAIL: {}", fmt::join(parts, ", and "));
  const auto is_judged = [](const BatteryOutcome& one) { return one.passed.has_value(); };
  if (parts.empty() && std::ranges::none_of(roster.members()[0].batteries, is_judged)) {
    return fmt::format("No verdict on {}: these tests give only figures{}", sources,
                       roster.has_pair_checks() ? ", and the pair checks find nothing" : "");
  }
  if (roster.lot && roster.lot->settings.rule != Rule::kNist) {
    line += fmt::format(" (false-alarm rate {} {:.3g}% in all)",
                        roster.lot->approximate ? "approximately" : "at most",
                        100 * roster.lot->settings.false_alarm_rate);
  }
  return line;
}

std::string describe_pair(const Roster& roster, const PairFinding& pair) {
  return fmt::format("{} and {} {}: {}.", roster.name(pair.first), roster.name(pair.second),
                     kPairVerbs[int(pair.kind)], pair.evidence);
}

List list_pairs(const Roster& roster) {
  List list;
  if (!roster.lot) return list;
  const auto add = [&](const auto& all, std::size_t most, const char* rest, const auto& describe) {
    for (const auto& one : std::span(all).first(std::min(all.size(), most)))
      list.items.push_back(describe(one));
    if (all.size() > most)
      list.items.push_back(
          fmt::format("And {} {}.", count_of(all.size() - most, "more pair"), rest));
  };
  add(roster.lot->pairs, kMostPairsListed, "in the grid",
      [&](const PairFinding& pair) { return describe_pair(roster, pair); });
  add(roster.lot->relations, kMostRelationsListed, "related on purpose", [&](const Relation& one) {
    return fmt::format(
        "Note: {} and {} {}, so they are related on purpose, and were not checked against each "
        "other.",
        roster.name(one.first), roster.name(one.second), one.reason);
  });
  if (roster.lot->related)
    list.items.emplace_back("Note: the sources were declared related, so no pair was checked.");
  return list;
}

Section lot_method(const Roster& roster) {
  if (!roster.lot || roster.members().size() < 2) return {};
  const Lot& lot = *roster.lot;
  Section section{"The sources together", {Paragraph{describe_rate(lot)}}};
  if (!roster.has_pair_checks()) return section;
  const HammingSpread& spread = lot.distances;
  const std::string distances =
      spread.pairs == 1 ? fmt::format("{:.2f}%", 100 * spread.mean)
                        : fmt::format("{:.2f}% to {:.2f}%, and {:.2f}% on average,",
                                      100 * spread.least, 100 * spread.greatest, 100 * spread.mean);
  section.blocks.emplace_back(Paragraph{fmt::format(
      "In {} of sources, {} of the first {} differ. The search for overlaps finds any {} that two "
      "sound sources have in common, at any offset.",
      count_of(spread.pairs, "pair"), distances, count_of(spread.bits, "bit"),
      count_of(lot.sure_overlap, "bit"))});
  section.blocks.emplace_back(
      Figure{"hamming",
             "How many of their first bits differ, for each pair of sources. Copies lie at the far "
             "left, and complements at the far right.",
             [&spread] { return std::vector{draw_distances(spread)}; }});
  return section;
}

std::vector<Suite> lot_suites(const Roster& roster) {
  std::vector<Suite> suites;
  const bool shows_all = roster.members().size() <= kMaxSideBySide;
  for (const LotMember& member : roster.members()) {
    Suite suite = member.result && (shows_all || member.fails_lot)
                      ? suites_of({&roster.comparison.results[*member.result], 1})[0]
                      : brief_suite(member);
    for (Case& one : suite.cases) {
      if (one.state == Case::State::kFailed && !member.fails_lot) one.state = Case::State::kPassed;
    }
    if (member.fails_lot) suite.cases[0].state = Case::State::kFailed;
    if (roster.has_pair_checks()) suite.cases.push_back(pair_case(roster, suites.size()));
    suites.push_back(std::move(suite));
  }
  add_standings(suites, roster);
  return suites;
}

Cells tidy_line(const Table& tidy, const KeyValues& fields) {
  Cells cells;
  for (const Cell& column : tidy.head)
    cells.emplace_back(fields.contains(column.text) ? fields.at(column.text) : "");
  return cells;
}

// A lot that keeps only some results has a line for each source and battery, with no test.
Table lot_tidy_rows(const Roster& roster) {
  const std::vector<LotMember>& members = roster.members();
  Table table = tidy_rows({});
  const auto add = [&](std::size_t i, const std::string& test, const std::string& label, double p,
                       bool flagged, bool failed, const std::string& battery,
                       const std::string& finding) {
    table.body.push_back({roster.name(i), test, label, "", "", "", "", "", "", fmt::to_string(p),
                          fmt::to_string(flagged), fmt::to_string(failed), "",
                          verdict_cell(!roster.fails(i)), battery, finding, ""});
  };
  for (std::size_t i = 0; members.size() > roster.comparison.results.size() && i < members.size();
       ++i) {
    for (const BatteryOutcome& battery : members[i].batteries) {
      add(i, "", "", battery.p_value, battery.passed == false, battery.fails_lot, battery.id,
          battery.fails_lot ? members[i].finding : "");
      for (const auto& [name, figure] : battery.figures) {
        add(i, name, "", 1, false, false, battery.id, "");
        table.body.back().back() = figure;
      }
    }
  }
  const std::size_t verdict =
      std::ranges::find(table.head, "verdict", &Cell::text) - table.head.begin();
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (!members[i].result) continue;
    for (Cells& cells : tidy_rows({&roster.comparison.results[*members[i].result]}).body)
      table.body.emplace_back(std::move(cells))[verdict] = verdict_cell(!roster.fails(i));
  }
  add_standings(table, roster);
  if (!roster.lot) return table;
  for (const PairFinding& pair : roster.lot->pairs) {
    add(pair.first, "Pair", roster.name(pair.second), pair.p_value, true,
        roster.lot->fails_by_pairs(), "pairs", describe_pair(roster, pair));
  }
  return table;
}

}  // namespace bitassay::reports
