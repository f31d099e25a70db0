#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "core/base/text.h"
#include "formats/writers.h"
#include "lines.h"
#include "pages/lot_parts.h"
#include "wording.h"

// A comparison in which each generator ran on several seeds, and has one group of columns for all.
namespace bitassay::reports {
namespace {

constexpr std::size_t kMostSeedsNamed = 12;
constexpr auto kPlaces = std::views::iota(std::size_t{0});

// One source's runs.
struct Runs {
  Runs(const Roster& roster, const SeedGroup& own)
      : group(own),
        results(Results(roster.comparison.results).subspan(own.first, own.runs())),
        members(std::span(roster.members()).subspan(own.first, own.runs())),
        fails_alone(own.fails_lot || std::ranges::any_of(members, &LotMember::fails_lot)),
        fails(fails_alone ||
              std::ranges::any_of(std::views::iota(own.first, own.first + own.runs()),
                                  [&](std::size_t i) { return roster.fails(i); })) {}

  // Whether a failure in this run is more than chance.
  [[nodiscard]] bool counts(std::size_t run) const {
    return members[run].fails_lot || (group.fails_lot && !results[run].verdict.passed);
  }
  [[nodiscard]] std::string out_of_all(std::size_t count) const {
    return fmt::format("{}/{}", count, results.size());
  }
  [[nodiscard]] double mean_score() const {
    double sum = 0;
    for (const Result& result : results) sum += result.verdict.score;
    return sum / double(results.size());
  }

  const SeedGroup& group;
  Results results;
  std::span<const LotMember> members;
  bool fails_alone;  // Whatever the pair checks find.
  bool fails;
};

using AllRuns = std::vector<Runs>;

std::string seeds_in_words(std::span<const std::uint64_t> seeds) {
  if (seeds.size() == 1) return fmt::format("seed {}", seeds[0]);
  const auto is_gap = [](std::uint64_t a, std::uint64_t b) { return b != a + 1; };
  if (seeds.size() > 2 && std::ranges::adjacent_find(seeds, is_gap) == seeds.end())
    return fmt::format("seeds {} to {}", seeds.front(), seeds.back());
  return fmt::format("seeds {}{}", fmt::join(seeds | std::views::take(kMostSeedsNamed), ", "),
                     seeds.size() > kMostSeedsNamed ? " and more" : "");
}

std::string describe_passes(const SeedGroup& group) {
  if (group.seeds.empty())
    return fmt::format("takes no seed, and {} its one run", group.passes > 0 ? "passes" : "fails");
  return fmt::format("passes on {} of {}", group.passes, count_of(group.runs(), "seed"));
}

std::string describe_runs(const Runs& runs) {
  const SeedGroup& group = runs.group;
  std::string text = fmt::format("{} {}.", group.name, describe_passes(group));
  std::vector<std::uint64_t> failing;
  for (const auto& [seed, result] : std::views::zip(group.seeds, runs.results)) {
    if (!result.verdict.passed) failing.push_back(seed);
  }
  if (!failing.empty() && group.passes > 0)
    text += fmt::format(" It fails on {}.", seeds_in_words(failing));
  if (group.passes < group.runs() && !runs.fails_alone)
    return text + " Chance can explain that among these runs, so it is not counted.";
  if (group.fails_lot && std::ranges::none_of(runs.members, &LotMember::fails_lot))
    text += fmt::format(" That is too often for chance (p {}).", format_p(group.p_value));
  const LotMember& worst = *std::ranges::min_element(runs.members, {}, &LotMember::p_value);
  if (runs.fails_alone && !worst.finding.empty())
    text += fmt::format(" Strongest finding: {}.", worst.finding);
  return text;
}

// One line of a battery's table, over a source's runs.
struct PooledLine {
  std::uint64_t passed = 0;
  std::uint64_t total = 0;  // 0 unless it has a pass rate.
  std::size_t marked = 0;   // Runs, as are the next.
  std::size_t failed = 0;
  bool counts = false;
  bool is_skipped = false;
  std::optional<Line> worst;

  [[nodiscard]] double rate() const { return double(passed) / double(total); }
};

// For each line's name, in the order in which they first come, a PooledLine a source.
using PooledLines = std::vector<std::pair<std::string, std::vector<PooledLine>>>;

void add_run(PooledLine& pooled, const Line& line, bool has_rate, bool counts) {
  pooled.is_skipped = line.rows == 0;
  if (line.total == 0) return;
  if (has_rate && line.rows > 0) {
    pooled.passed += line.summary.passed;
    pooled.total += line.total;
  }
  pooled.marked += std::size_t(line.tone >= Tone::kMarked);
  pooled.failed += std::size_t(line.tone == Tone::kFail);
  pooled.counts |= counts && line.tone == Tone::kFail;
  const auto badness = [](const Line& one) { return std::pair(one.tone, -one.summary.least); };
  if (!pooled.worst || badness(line) > badness(*pooled.worst)) pooled.worst = line;
}

PooledLines pool_lines(const AllRuns& all, const BatteryResult& kind) {
  PooledLines lines;
  for (const auto& [place, runs] : std::views::zip(kPlaces, all)) {
    for (const auto& [run, result] : std::views::zip(kPlaces, runs.results)) {
      const BatteryResult* battery = result.battery(kind.id);
      if (battery == nullptr) continue;
      for (const Line& line : lines_of(result, *battery)) {
        auto found = std::ranges::find(lines, line.name, &PooledLines::value_type::first);
        if (found == lines.end())
          found = lines.emplace(found, line.name, std::vector<PooledLine>(all.size()));
        add_run(found->second[place], line, kind.is_tallied, runs.counts(run));
      }
    }
  }
  return lines;
}

void add_pooled_cells(Cells& cells, const PooledLine& line, const Runs& runs, bool is_tallied) {
  if (!line.worst) {
    cells.emplace_back(line.is_skipped ? "skipped" : "-", Tone::kPlain, is_tallied ? 3 : 2);
    return;
  }
  cells.emplace_back(line.total > 0 ? fmt::format("{:.3f}", line.rate())
                                    : (is_tallied ? "p " : "") + line.worst->figure);
  if (is_tallied) cells.emplace_back(runs.out_of_all(line.marked));
  cells.emplace_back(runs.out_of_all(line.failed), line.counts       ? Tone::kFail
                                                   : line.failed > 0 ? Tone::kMarked
                                                                     : Tone::kPass);
}

Table pooled_table(const AllRuns& all, const BatteryResult& kind) {
  Table table{heading_of(kind), {kind.is_tallied ? "Test" : heading_of(kind)}};
  const Cells head = kind.is_tallied ? Cells{"Pass rate", "Marked on", "Fails on"}
                     : kind.decision == Decision::kSharedRate ? Cells{"Least p", "Fails on"}
                                                              : Cells{"Weakest", "Fails on"};
  std::vector<const Result*> firsts;
  std::vector<std::string> seeds;
  for (const Runs& runs : all) {
    table.groups.push_back(abridged(runs.group.name, 40));
    table.head.insert(table.head.end(), head.begin(), head.end());
    firsts.push_back(runs.results.data());
    seeds.push_back(runs.group.seeds.empty()
                        ? "one run"
                        : "one run with" + std::string(runs.group.runs() > 1 ? " each of " : " ") +
                              seeds_in_words(runs.group.seeds));
  }
  for (const auto& [name, lines] : pool_lines(all, kind)) {
    Cells& cells = table.body.emplace_back(Cells{name});
    for (const auto& [line, runs] : std::views::zip(lines, all))
      add_pooled_cells(cells, line, runs, kind.is_tallied);
  }
  describe_for_paper(table, firsts, kind);
  table.conditions.insert(table.conditions.begin(), seeds);
  table.note = kind.is_tallied
                   ? "A pass rate is over all of a source's runs, and all of a test's rows. The "
                     "other columns count the runs in which NIST's per-row rule marks a row, as "
                     "chance alone often does, and those in which the verdict fails one."
                   : "Each line shows its weakest run, and counts the runs in which it fails.";
  return table;
}

std::ptrdiff_t failures_of(Results results, const BatteryResult& kind) {
  return std::ranges::count_if(results, [&](const Result& result) {
    const BatteryResult* own = result.battery(kind.id);
    return own != nullptr && own->passed == false;
  });
}

Section pooled_tables(const Comparison& comparison, const AllRuns& all) {
  std::vector<Table> tables;
  for (const BatteryResult* kind : batteries_in(comparison.results)) {
    if (Table table = pooled_table(all, *kind); !table.body.empty())
      tables.push_back(std::move(table));
  }
  if (tables.empty()) return {};
  Table& first = tables.front();
  const auto add_line = [&](const std::string& name, const auto& cell_for) {
    Cells& cells = first.body.emplace_back(Cells{name});
    for (const Runs& runs : all)
      cells.emplace_back(cell_for(runs)).span = (first.head.size() - 1) / all.size();
  };
  if (std::ranges::any_of(comparison.results, has_verdict)) {
    first.summary = "Mean score";
    add_line(first.summary,
             [](const Runs& runs) { return fmt::format("{:.1f}", runs.mean_score()); });
    // A battery with its table further down gets a line here if it explains a failure.
    for (const BatteryResult* kind : batteries_in(comparison.results)) {
      if (kind->share == 0 || failures_of(comparison.results, *kind) == 0) continue;
      add_line(heading_of(*kind) + " fails on", [&](const Runs& runs) {
        return fmt::format("{} of {}", failures_of(runs.results, *kind), runs.results.size());
      });
    }
    add_line("Passes on", [](const Runs& runs) {
      return fmt::format("{} of {}", runs.group.passes, runs.group.runs());
    });
    add_line("Verdict", [](const Runs& runs) { return verdict_cell(!runs.fails); });
    const std::string rule = "A run's score counts its tests with no marked row.";
    first.note += " " + rule;
    first.brief_note = first.brief_note.value_or("") + rule;
  }
  if (!comparison.throughputs.empty()) {
    add_line("Throughput, one core", [&](const Runs& runs) {
      return throughput_of(comparison.throughputs, runs.group.name);
    });
  }
  first.note += " " + describe_conditions(first, "");
  first.note.pop_back();
  return {"Results", {tables.begin(), tables.end()}};
}

Drawing draw_seed_map(const AllRuns& all, std::span<const std::uint64_t> seeds) {
  constexpr std::size_t kMostLabels = 25;
  Map map;
  for (const auto& [place, seed] : std::views::zip(kPlaces, seeds)) {
    const bool is_labelled = place % ((seeds.size() - 1) / kMostLabels + 1) == 0;
    map.columns.push_back({is_labelled ? fmt::format("seed {}", seed) : ""});
  }
  for (const Runs& runs : all) {
    if (runs.group.seeds.size() != seeds.size()) continue;
    auto& squares = map.rows.emplace_back(runs.group.name, std::vector<Map::Square>()).second;
    for (const auto& [run, result] : std::views::zip(kPlaces, runs.results)) {
      squares.push_back({runs.counts(run)        ? Tone::kFail
                         : result.verdict.passed ? Tone::kPass
                                                 : Tone::kMarked});
    }
  }
  return draw(map);
}

Drawing draw_pooled_rates(const AllRuns& all, const BatteryResult& kind) {
  Chart chart{"", {.label = "pass rate"}, {}, {}, kPageWidth};
  for (const Runs& runs : all) chart.layers.push_back({Style::kDots, {runs.group.name}});
  for (const auto& [name, lines] : pool_lines(all, kind)) {
    if (std::ranges::none_of(lines, [](const PooledLine& line) { return line.total > 0; }))
      continue;
    for (const auto& [place, line] : std::views::zip(kPlaces, lines)) {
      // Each source has a height of its own within the line, so that equal rates all show.
      const double shift = 0.6 * ((double(place) + 0.5) / double(all.size()) - 0.5);
      if (line.total > 0)
        chart.layers[place].series.add(line.rate(), double(chart.y.names.size()) + shift);
    }
    chart.y.names.push_back(name);
  }
  chart.layers.push_back({Style::kGuide, {"ideal", {1 - all[0].results[0].settings.alpha}, {0}}});
  return draw(chart);
}

Section seed_figures(const Comparison& comparison, const AllRuns& all,
                     std::span<const std::uint64_t> seeds) {
  Section section{"Plots", {}, false};
  section.blocks.emplace_back(Figure{"seeds",
                                     "Each generator's verdict on each seed. Marked means a "
                                     "failure that chance explains, so it is not counted.",
                                     [=] { return std::vector{draw_seed_map(all, seeds)}; }});
  const std::vector<const BatteryResult*> kinds = batteries_in(comparison.results);
  if (!kinds.empty() && kinds[0]->is_tallied) {
    section.blocks.emplace_back(
        Figure{"pass-rates", "Each test's pass rate, over all of a source's runs.",
               [=] { return std::vector{draw_pooled_rates(all, *kinds[0])}; }});
  }
  if (!comparison.throughputs.empty())
    section.blocks.emplace_back(throughput_figure(comparison.throughputs));
  std::vector<const Result*> pictured;
  for (const Runs& runs : all) {
    if (!runs.results[0].picture.empty()) pictured.push_back(runs.results.data());
  }
  if (!pictured.empty()) section.blocks.emplace_back(bit_images(pictured));
  return section;
}

std::string seeds_headline(const Roster& roster, const AllRuns& all, std::size_t seeds) {
  std::string usual = lot_headline(roster);
  if (usual.starts_with("No verdict")) return usual;
  const auto failing = std::ranges::count(all, true, &Runs::fails);
  const std::string sources = count_of(all.size(), "source");
  const std::size_t rate = usual.find(" (false-alarm");
  return fmt::format("{}, on {}{}",
                     failing == 0 ? "PASS: no defect found by these tests in " + sources
                                  : fmt::format("FAIL: {} of {} {}", failing, sources,
                                                failing == 1 ? "fails" : "fail"),
                     count_of(seeds, "seed"), rate == std::string::npos ? "" : usual.substr(rate));
}

Section seeds_method(const Roster& roster, const Lot& lot) {
  Section method = lot_method(roster);
  if (method.blocks.empty() || lot.settings.rule == Rule::kNist) return method;
  std::string text = fmt::format(
      "Each seed's run has the verdict that `bitassay run` gives it, so a perfect source fails on "
      "a few seeds by chance. The false-alarm rate is also for all {} together: a source fails "
      "only if one run has a p-value of {} or less, if too many have a low one, or if two runs are "
      "not independent.",
      count_of(lot.members.size(), "run"), lot.source_rate);
  for (const std::string& note : lot.notes) text += " " + note;
  method.blocks[0] = Paragraph{text};
  return method;
}

// Each source's count of passes comes before the runs' own cases and lines.
void add_counts(Page& page, const AllRuns& all) {
  page.suites = [all, own = page.suites] {
    std::vector<Suite> suites;
    for (const Runs& runs : all) {
      suites.push_back({runs.group.name + ", all seeds",
                        {{"Seeds", runs.fails_alone ? Case::State::kFailed : Case::State::kPassed,
                          describe_runs(runs)}}});
    }
    suites.append_range(own());
    return suites;
  };
  page.tidy = [all, own = page.tidy] {
    Table table = own();
    for (const Runs& runs : all | std::views::reverse) {
      const SeedGroup& group = runs.group;
      const KeyValues fields{
          {"source", group.name},
          {"test", "Seeds"},
          {"total", fmt::to_string(group.runs())},
          {"passed", fmt::to_string(group.passes)},
          {"pass_rate", fmt::to_string(double(group.passes) / double(group.runs()))},
          {"flagged", fmt::to_string(group.passes < group.runs())},
          {"failed", fmt::to_string(runs.fails_alone)},
          {"verdict", verdict_cell(!runs.fails).text},
          {"battery", "seeds"}};
      table.body.insert(table.body.begin(), tidy_line(table, fields));
    }
    return table;
  };
}

}  // namespace

void lay_out_by_seeds(Page& page, const std::shared_ptr<const Roster>& roster) {
  const Comparison& comparison = roster->comparison;
  const Lot& lot = comparison.lot.value();
  AllRuns all;
  List lead;
  for (const SeedGroup& group : lot.groups)
    lead.items.push_back(describe_runs(all.emplace_back(*roster, group)));
  // Each seed would repeat any note on sources that are related on purpose.
  if (!lot.pairs.empty() || lot.related) lead.items.append_range(list_pairs(*roster).items);
  const auto& seeds = std::ranges::max_element(lot.groups, {}, [](const SeedGroup& group) {
                        return group.seeds.size();
                      })->seeds;

  page.title = "bitassay comparison of " + count_of(all.size(), "source");
  page.headline = seeds_headline(*roster, all, seeds.size());
  page.sections = {
      {"", {lead}}, pooled_tables(comparison, all), meaning_of({}), seeds_method(*roster, lot)};
  if (!roster->standings.empty())
    page.sections.insert(page.sections.begin() + 2, survival_section(*roster));
  if (!page.heading.empty()) page.sections.push_back(signatures());
  page.sections.insert(page.sections.end(),
                       {seed_figures(comparison, all, seeds), lot_provenance(lot)});
  for (const Runs& runs : all)
    page.sections.push_back({"", provenance_of(runs.results.first(1)).blocks, false});
  add_counts(page, all);
}

}  // namespace bitassay::reports
