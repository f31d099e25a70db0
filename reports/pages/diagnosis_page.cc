#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/text.h"
#include "pages/pages.h"
#include "wording.h"

namespace bitassay::reports {
namespace {

using Diagnoses = std::vector<Diagnosis>;

struct DiagnosticPlot {
  std::string_view diagnostic;
  const char* name;
  const char* caption;
  const char* x;
  const char* y;
  Style style;
};

constexpr std::array kDiagnosticPlots{
    DiagnosticPlot{
        "Histogram", "histogram",
        "How many values fall in each of equal bins, as a multiple of the expected count.",
        "place in the range", "count / expected", Style::kBars},
    DiagnosticPlot{"Autocorrelation", "autocorrelation",
                   "The correlation of each value with those before it.", "lag", "correlation",
                   Style::kBars},
    DiagnosticPlot{"WindowEntropy", "window-entropy",
                   "The entropy of sliding stretches of 100 values. Where one point stands for "
                   "several, it shows the most extreme.",
                   "first value", "bits", Style::kLine},
    DiagnosticPlot{"Spectrum", "spectrum", "The power spectrum of the values.", "cycles per value",
                   "power / flat", Style::kLine},
    DiagnosticPlot{"ComplexityProfile", "complexity-profile",
                   "The linear complexity of the first bits, which is ideally half their number.",
                   "bits", "linear complexity", Style::kLine},
    DiagnosticPlot{"SeedAvalanche", "seed-avalanche",
                   "The share of output bits that change when one bit of the seed does.",
                   "bit of the seed", "share changed", Style::kBars},
    DiagnosticPlot{"InputAvalanche", "input-avalanche",
                   "The share of output bits that change when one bit of the input does.",
                   "bit of the input", "share changed", Style::kBars}};

std::vector<Drawing> draw_diagnostic(const Diagnoses& diagnoses, std::size_t place,
                                     const DiagnosticPlot& plot) {
  std::vector<Drawing> panels;
  for (const Diagnosis& diagnosis : diagnoses) {
    const Diagnostic& found = diagnosis.diagnostics[place];
    if (found.plot.x.empty()) continue;
    Chart chart{(found.failed ? "Fail: " : "") + diagnosis.source,
                {plot.x},
                {plot.y},
                {{plot.style, found.plot}},
                kHalfWidth,
                120};
    if (found.failed) chart.layers[0].tone = tone_of(false);
    if (plot.style == Style::kBars || plot.diagnostic == "Spectrum") chart.y.spans = {0};
    if (plot.diagnostic != "ComplexityProfile")
      chart.layers.push_back(
          {Style::kGuide, {"ideal", {0}, {plot.diagnostic == "Histogram" ? 1 : found.ideal}}});
    panels.push_back(draw(chart));
  }
  return panels;
}

Drawing draw_overview(const Diagnoses& diagnoses) {
  Chart chart{"", {"p-value", {0, 1}}, {}, {}, kPageWidth};
  for (const Diagnostic& diagnostic : diagnoses[0].diagnostics)
    chart.y.names.push_back(diagnostic.name);
  Series failures{"Fail"};
  for (const Diagnosis& diagnosis : diagnoses) {
    Series series{diagnosis.source};
    const double apart = 0.6 * (double(chart.layers.size()) + 0.5) / double(diagnoses.size()) - 0.3;
    for (std::size_t i = 0; i < diagnosis.diagnostics.size(); ++i) {
      const Diagnostic& found = diagnosis.diagnostics[i];
      if (found.p_value) (found.failed ? failures : series).add(*found.p_value, double(i) + apart);
    }
    chart.layers.push_back({Style::kDots, series});
  }
  chart.layers.push_back({Style::kDots, failures, tone_of(false)});
  return draw(chart);
}

Section diagnosis_figures(const Diagnoses& diagnoses) {
  Section section{
      "Plots",
      {Figure{"p-values",
              "Each diagnostic's p-value. One that is adjusted for many comparisons is often 1.",
              [&] { return std::vector{draw_overview(diagnoses)}; }}},
      false};
  for (const DiagnosticPlot& plot : kDiagnosticPlots) {
    const auto& first = diagnoses[0].diagnostics;
    const std::size_t place =
        std::ranges::find(first, plot.diagnostic, &Diagnostic::name) - first.begin();
    if (place == first.size() || std::ranges::all_of(diagnoses, [&](const Diagnosis& one) {
          return one.diagnostics[place].plot.x.empty();
        }))
      continue;
    section.blocks.emplace_back(Figure{plot.name, plot.caption, [&diagnoses, &plot, place] {
                                         return draw_diagnostic(diagnoses, place, plot);
                                       }});
  }
  if (std::ranges::all_of(diagnoses, [](const Diagnosis& one) { return one.picture.empty(); }))
    return section;
  section.blocks.emplace_back(
      Figure{"bits", "The first 16,384 bits, row by row, with black for 1.", [&] {
               std::vector<Drawing> panels;
               for (const Diagnosis& diagnosis : diagnoses)
                 if (!diagnosis.picture.empty())
                   panels.push_back(draw_bits(diagnosis.source, diagnosis.picture));
               return panels;
             }});
  return section;
}

Table diagnosis_table(const Diagnoses& diagnoses) {
  Table table{"Diagnostics", {"Diagnostic"}};
  for (const Diagnostic& diagnostic : diagnoses[0].diagnostics)
    table.body.push_back({diagnostic.name});
  table.body.push_back({"Verdict"});
  for (const Diagnosis& diagnosis : diagnoses) {
    table.groups.push_back(abridged(diagnosis.source, 48));
    table.head.insert(table.head.end(), {"Found", "p-value"});
    for (std::size_t i = 0; i < diagnosis.diagnostics.size(); ++i) {
      const Diagnostic& found = diagnosis.diagnostics[i];
      const std::string p =
          found.p_value ? format_p(*found.p_value) + (found.failed ? " Fail" : "") : "skipped";
      table.body[i].insert(table.body[i].end(), {found.detail, {p, tone_of(!found.failed)}});
    }
    table.body.back().push_back(verdict_cell(diagnosis.passed, 2));
  }
  table.note = fmt::format(
      "A diagnostic fails at p <= {} / {}, so that an ideal source fails at most {:.3g}% of the "
      "time.",
      diagnoses[0].false_alarm_rate, diagnoses[0].diagnostics.size(),
      100 * diagnoses[0].false_alarm_rate);
  return table;
}

std::vector<Suite> diagnosis_suites(const Diagnoses& diagnoses) {
  std::vector<Suite> suites;
  for (const Diagnosis& diagnosis : diagnoses) {
    Suite& suite = suites.emplace_back(Suite{diagnosis.source});
    for (const Diagnostic& found : diagnosis.diagnostics) {
      const Case::State state = found.failed ? Case::State::kFailed : Case::State::kPassed;
      suite.cases.push_back(
          {found.name, found.p_value ? state : Case::State::kSkipped, found.detail});
    }
  }
  return suites;
}

Table tidy_diagnostics(const Diagnoses& diagnoses) {
  Table table{"", {"source", "diagnostic", "value", "ideal", "p_value", "failed", "detail"}};
  for (const Diagnosis& diagnosis : diagnoses) {
    for (const Diagnostic& found : diagnosis.diagnostics) {
      const auto number = [&](double value) { return found.p_value ? fmt::to_string(value) : ""; };
      table.body.push_back({diagnosis.source, found.name, number(found.value), number(found.ideal),
                            number(found.p_value.value_or(0)), fmt::to_string(found.failed),
                            found.detail});
    }
  }
  return table;
}

}  // namespace

Page page_of(const Diagnoses& diagnoses) {
  List verdicts;
  Section sources{"Provenance", {}, false};
  for (const Diagnosis& diagnosis : diagnoses) {
    std::vector<std::string> failed;
    for (const Diagnostic& found : diagnosis.diagnostics) {
      if (found.failed) failed.push_back(found.name);
    }
    verdicts.items.push_back(
        fmt::format("{}, {}: {}{}", diagnosis.source, count_of(diagnosis.values, "value"),
                    diagnosis.passed ? "PASS" : "FAIL in ", fmt::join(failed, ", ")));
    if (!diagnosis.notes.empty())
      verdicts.items.back() += fmt::format(". {}", fmt::join(diagnosis.notes, " "));
    sources.blocks.emplace_back(Table{"",
                                      {},
                                      {{"Source", diagnosis.source},
                                       {"Read as", diagnosis.read_as},
                                       {"SHA-256", diagnosis.sha256 + " of the values' bits"}}});
  }
  const auto failing = std::ranges::count(diagnoses, false, &Diagnosis::passed);
  return {"bitassay diagnostics",
          failing == 0 ? "PASS: no defect found by these diagnostics"
                       : fmt::format("FAIL: a diagnostic fails in {} of {}", failing,
                                     count_of(diagnoses.size(), "source")),
          tone_of(failing == 0),
          {{"", {verdicts}},
           {"Results", {diagnosis_table(diagnoses)}},
           diagnosis_figures(diagnoses),
           sources},
          [&] { return diagnosis_suites(diagnoses); },
          [&] { return tidy_diagnostics(diagnoses); }};
}

}  // namespace bitassay::reports
