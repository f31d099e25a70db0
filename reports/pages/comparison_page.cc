#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <memory>
#include <set>

#include "core/base/text.h"
#include "pages/lot_parts.h"
#include "pages/pages.h"
#include "wording.h"

namespace bitassay::reports {
namespace {

// Those that fail come first.
List list_verdicts(const Roster& roster) {
  const Results results = roster.comparison.results;
  std::vector<const Result*> in_order = pointers_to(results);
  std::ranges::stable_partition(in_order,
                                [](const Result* result) { return !result->verdict.passed; });
  List list = list_pairs(roster);
  for (const Result* result : in_order) {
    const Verdict& verdict = result->verdict;
    std::string& item =
        list.items.emplace_back(fmt::format("{}: {}.", result->source.name, headline(*result)));
    if (const Pairs findings = main_findings(verdict); !verdict.passed && !findings.empty()) {
      if (const std::string parts = outcomes(*result); !parts.empty()) item += " " + parts;
      item += fmt::format(" Strongest finding: {} ({}).", findings[0].first, findings[0].second);
      if (!roster.members()[result - results.data()].fails_lot) {
        item += " Chance can explain that here, so it is not counted.";
      } else if (!roster.lot &&
                 verdict.p_value * double(results.size()) > result->settings.false_alarm_rate) {
        item += fmt::format(
            " Among {} sources, chance can give one of them a p this low: test it again on new "
            "bits.",
            results.size());
      }
    }
    for (const std::string& note : result->source.notes) item += " " + note;
    if (result->control) item += " " + describe_control(*result->control, verdict.passed);
  }
  std::ranges::copy(size_caveat(*in_order.back()), std::back_inserter(list.items));
  return list;
}

// For each source that is worse than some other: than which, and in its strongest row.
List list_differences(Results results, const std::vector<Difference>& differences) {
  std::map<std::size_t, std::set<std::size_t>> worse_than;
  std::map<std::size_t, std::set<std::string>> tests;
  for (const Difference& difference : differences) {
    worse_than[difference.worse].insert(difference.better);
    tests[difference.worse].insert(difference.test);
  }
  List list;
  for (const auto& [worse, betters] : worse_than) {
    std::vector<std::string> names;
    for (const std::size_t better : betters) names.push_back(results[better].source.name);
    const Difference& strongest = *std::ranges::find(differences, worse, &Difference::worse);
    list.items.push_back(
        fmt::format("{} is further from the ideal than {}, in {}. Strongest is {}: {} for {}.",
                    results[worse].source.name, fmt::join(names, ", "),
                    tests[worse].size() > 4 ? count_of(tests[worse].size(), "test")
                                            : fmt::to_string(fmt::join(tests[worse], ", ")),
                    row_name(strongest.test, strongest.label), strongest.evidence,
                    results[strongest.better].source.name));
  }
  return list;
}

// Only tallied rows are compared, so a failure in another battery may set two sources apart.
bool passes_every_stream(const Result& result) {
  return std::ranges::none_of(result.batteries, [](const BatteryResult& battery) {
    return !battery.is_tallied && battery.passed == false;
  });
}

Section ranking(Results results, double false_alarm_rate, bool is_ranked) {
  Section section{"Differences"};
  const auto say = [&](std::string text) {
    section.blocks.emplace_back(Paragraph{std::move(text)});
  };
  if (!std::ranges::all_of(
          results, [&](const Result& other) { return are_comparable(results[0], other); })) {
    say("These runs differ in their lengths, tests or parameters. Only those that agree in all "
        "three are compared.");
  }
  const std::vector<Difference> differences = find_differences(results, false_alarm_rate);
  if (!differences.empty()) {
    say(fmt::format(
        "These sources differ by more than chance, allowing for every row and pair. The {} "
        "cannot rank the other pairs.",
        is_ranked ? "pass rates" : "data"));
    section.blocks.emplace_back(list_differences(results, differences));
  } else if (std::ranges::count_if(
                 results, [](const Result& one) { return !one.sequence_rows().empty(); }) < 2) {
    if (is_ranked) return {};
    say("These tests give one p-value a row, so the sources were not set against each other. Each "
        "has its own verdict.");
  } else if (is_ranked) {
    say("The pass rates add nothing to the ranking: no row's counts differ by more than chance, "
        "allowing for the number of comparisons.");
  } else if (std::ranges::all_of(results, [&](const Result& other) {
               return other.verdict.passed == results[0].verdict.passed &&
                      passes_every_stream(other) && are_comparable(other, results[0]);
             })) {
    say("No two sources differ in any row by more than chance, allowing for the number of "
        "comparisons, so the data cannot rank them.");
  } else {
    say("Beyond their verdicts the data cannot rank these sources: no row's counts differ by more "
        "than chance, allowing for the number of comparisons.");
  }
  return section;
}

Figure score_figure(Results results) {
  return {"scores",
          "The score: tests with no marked row. Chance alone often costs a perfect source a point.",
          [=] {
            Chart chart{"",
                        {.label = "score", .spans = {0.5}, .whole = true},
                        {},
                        {{Style::kBars, {}}},
                        kPageWidth};
            for (const Result& result : results) {
              chart.layers[0].series.add(result.verdict.score, double(chart.y.names.size()));
              chart.y.names.push_back(result.source.name);
            }
            return std::vector{draw(chart)};
          }};
}

Page throughput_page(const std::vector<Throughput>& throughputs) {
  Table shown{"Throughput on one core", {"Generator", "Start-up, ms", "Speed, Mbit/s"}};
  Table tidy{"", {"source", "preparation_seconds", "bits_per_second"}};
  Suite suite{"throughput"};
  for (const Throughput& one : throughputs) {
    shown.body.push_back({one.source, fmt::format("{:.2f}", 1e3 * one.preparation_seconds),
                          fmt::format("{:.1f}", one.bits_per_second / 1e6)});
    tidy.body.push_back(
        {one.source, fmt::to_string(one.preparation_seconds), fmt::to_string(one.bits_per_second)});
    suite.cases.push_back(
        {one.source, Case::State::kPassed, shown.body.back()[2].text + " Mbit/s"});
  }
  return {"bitassay throughput",
          "Throughput on one core, with the start-up time shown separately",
          Tone::kPlain,
          {{"", {shown, throughput_figure(throughputs)}}},
          [=] { return std::vector{suite}; },
          [=] { return tidy; }};
}

// Those that every result has.
KeyValues common_notes(Results results) {
  KeyValues notes = results[0].settings.notes;
  std::erase_if(notes, [&](const auto& note) {
    return std::ranges::any_of(results, [&](const Result& other) {
      return std::ranges::count(other.settings.notes, note) == 0;
    });
  });
  return notes;
}

std::vector<Section> side_by_side_sections(const Roster& roster, bool is_titled) {
  const Comparison& comparison = roster.comparison;
  const Results results = comparison.results;
  Section figures = result_figures(results);
  figures.blocks.emplace_back(score_figure(results));
  if (!comparison.throughputs.empty())
    figures.blocks.emplace_back(throughput_figure(comparison.throughputs));
  std::vector<Section> sections{{"", {list_verdicts(roster)}},
                                result_tables(results, comparison.throughputs),
                                meaning_of(results)};
  const bool is_ranked = !roster.standings.empty();
  if (is_ranked) {
    sections[0].title = "Verdicts";
    sections.insert(sections.begin(), survival_section(roster));
  }
  if (results.size() > 1) {
    const Settings& settings = roster.lot ? roster.lot->settings : results[0].settings;
    sections.insert(sections.end(),
                    {ranking(results, settings.false_alarm_rate, is_ranked), lot_method(roster)});
  }
  if (is_titled) sections.push_back(signatures());
  sections.insert(sections.end(), {figures, provenance_of(results)});
  for (const Result& result : results) {
    if (!is_for_signing(result)) continue;
    sections.push_back(
        {"Appendix: " + result.source.name, {outcomes_by_standard(result)}, false, true});
  }
  return sections;
}

}  // namespace

Figure throughput_figure(const std::vector<Throughput>& throughputs) {
  return {"throughput", "Throughput on one core after start-up, on a logarithmic scale.",
          [&throughputs] {
            Chart chart{
                "", {.label = "Gbit/s", .logarithmic = true}, {}, {{Style::kDots, {}}}, kPageWidth};
            for (const Throughput& one : throughputs) {
              chart.layers[0].series.add(one.bits_per_second / 1e9, double(chart.y.names.size()));
              chart.y.names.push_back(one.source);
            }
            return std::vector{draw(chart)};
          }};
}

Section meaning_of(Results results) {
  std::string text =
      "A pass means that these tests found no defect in these bits. It is no evidence of "
      "cryptographic security. A verdict's p is the smallest p-value found, adjusted for the "
      "number of tests. For a good source it is usually 1, which means that nothing came near the "
      "limit.";
  Paragraph paragraph{text};
  if (!results.empty() && results[0].sequences > 1)
    paragraph.on_details =
        "Small print under a pass rate is its 95% confidence interval, taking a line's rows as "
        "independent.";
  return {"", {paragraph}, false};
}

Section reasons_for(const Result& result) {
  Section reasons;
  if (const std::string parts = outcomes(result); !parts.empty())
    reasons.blocks.emplace_back(Paragraph{parts});
  List findings;
  for (const auto& [symptom, evidence] : main_findings(result.verdict))
    findings.items.push_back(evidence.empty() ? symptom
                                              : fmt::format("{} ({})", symptom, evidence));
  if (!findings.items.empty()) reasons.blocks.emplace_back(findings);
  for (const std::string& caveat : caveats(result)) reasons.blocks.emplace_back(Paragraph{caveat});
  return reasons;
}

Page page_of(const Result& result) {
  const Results results(&result, 1);
  Page page{.title = "bitassay report: " + result.source.name,
            .headline = headline(result),
            .tone = has_verdict(result) ? tone_of(result.verdict.passed) : Tone::kPlain,
            .suites = [=] { return suites_of(results); },
            .tidy = [=] { return tidy_rows(pointers_to(results)); }};
  add_particulars(page, result.settings.notes);
  if (is_for_signing(result)) {
    lay_out_for_signing(page, result);
  } else {
    const Section tables = result.control ? result_tables(std::array{result, *result.control})
                                          : result_tables(results);
    page.sections = {reasons_for(result), tables, meaning_of(results), result_figures(results),
                     provenance_of(results)};
  }
  return page;
}

Page page_of(const Comparison& comparison) {
  if (comparison.results.empty() && !comparison.lot) return throughput_page(comparison.throughputs);
  const auto roster = std::make_shared<const Roster>(comparison);
  const std::size_t sources = roster->members().size();
  Page page{.title = "bitassay comparison of " + count_of(sources, "source"),
            .headline = lot_headline(*roster),
            .tone = tone_of(comparison.passed()),
            .suites = [=] { return lot_suites(*roster); },
            .tidy = [=] { return lot_tidy_rows(*roster); }};
  add_particulars(
      page, comparison.lot ? comparison.lot->settings.notes : common_notes(comparison.results));
  if (comparison.lot && !comparison.lot->groups.empty()) {
    lay_out_by_seeds(page, roster);
    return page;
  }
  page.sections = sources <= kMaxSideBySide && sources == comparison.results.size()
                      ? side_by_side_sections(*roster, !page.heading.empty())
                      : lot_sections(roster, !page.heading.empty());
  return page;
}

}  // namespace bitassay::reports
