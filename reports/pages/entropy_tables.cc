#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "pages/entropy_parts.h"
#include "pages/entropy_wording.h"
#include "pages/pages.h"
#include "wording.h"

namespace bitassay::reports {
namespace {

// A column of estimates, in bits a sample.
struct EstimateColumn {
  const char* heading;
  const entropy::Estimates* estimates;
  int scale = 1;
  double least = -1;  // It is marked.
};

Table table_of_estimates(const char* caption, const std::vector<EstimateColumn>& columns) {
  Table table{caption, {"Estimator"}};
  for (const EstimateColumn& column : columns) table.head.emplace_back(column.heading);
  for (std::size_t i = 0; i < entropy::kEstimators.size(); ++i) {
    Cells cells{std::string(entropy::kEstimators[i].title)};
    for (const auto& [heading, estimates, scale, least] : columns) {
      const std::optional<entropy::Estimate>& estimate = (*estimates)[i];
      const double bits = estimate ? estimate->entropy * scale : 0;
      cells.push_back(!estimate       ? Cell("-")
                      : bits == least ? Cell(fmt::format("{:.6f} least", bits), Tone::kMarked)
                                      : Cell(fmt::format("{:.6f}", bits)));
    }
    if (std::ranges::any_of(columns, [&](const EstimateColumn& column) {
          return (*column.estimates)[i].has_value();
        }))
      table.body.push_back(std::move(cells));
  }
  return table;
}

Section evidence_section(const entropy::MinEntropy& found) {
  Section section{"What each estimator saw", {}, false};
  for (const bool on_samples : {true, false}) {
    const entropy::Estimates& estimates = on_samples ? found.literal : found.bitstring;
    Table table{
        on_samples ? "On the samples" : "On the bitstring",
        {"Estimator", "Section", on_samples ? "Bits a sample" : "Bits a bit", "What it saw"}};
    for (std::size_t i = 0; i < estimates.size(); ++i) {
      if (!estimates[i]) continue;
      table.body.push_back(
          {std::string(entropy::kEstimators[i].title), std::string(entropy::kEstimators[i].section),
           fmt::format("{:.6f}", estimates[i]->entropy),
           what_it_saw(entropy::Estimator(i), *estimates[i], on_samples ? "sample" : "bit")});
    }
    if (!table.body.empty()) section.blocks.emplace_back(std::move(table));
  }
  return section;
}

void add_iid_tables(const entropy::IidTests& tests, const std::string& subject, Section& section) {
  const auto row = [](const char* name, const std::string& statistic, double p_value) -> Cells {
    return {name, statistic, format_p(p_value), verdict_cell(p_value >= entropy::kIidAlpha)};
  };
  const auto chi_square = [&](const char* name, const entropy::ChiSquare& test) {
    return row(name, fmt::format("{:.2f} on {} degrees of freedom", test.statistic, test.df),
               test.p_value);
  };
  section.blocks.emplace_back(
      Table{"Chi-square and repeat tests" + subject,
            {"IID test" + subject, "Statistic", "p-value", "Result"},
            {chi_square("Independence", tests.independence),
             chi_square("Goodness of fit", tests.goodness_of_fit),
             row("Longest repeated substring", count_of(tests.lrs.length, "sample"),
                 tests.lrs.p_value)}});

  Table table{"Permutation test" + subject,
              {"Permutation statistic", "Value", "Above", "Equal", "Below", "Result"}};
  table.note =
      "Above, Equal and Below count the shuffles that gave a higher, the same or a lower value. A "
      "statistic passes once 6 shuffles are at or above it and 6 at or below it, out of at most "
      "10,000.";
  for (std::size_t i = 0; i < tests.statistics.size(); ++i) {
    const entropy::Standing& standing = tests.statistics[i];
    Cell result = standing.passed ? verdict_cell(*standing.passed) : "not settled";
    if (standing.distance)
      result.text += fmt::format(", {:.0f} standard deviations out", *standing.distance);
    table.body.push_back({title_of(entropy::kStatistics[i]), fmt::format("{:.11g}", standing.value),
                          with_commas(standing.above), with_commas(standing.equal),
                          with_commas(standing.below), result});
  }
  if (std::ranges::any_of(tests.statistics,
                          [](const auto& one) { return !one.passed || one.distance; }))
    table.note += " Shuffling ended early, as the samples had failed.";
  section.blocks.emplace_back(std::move(table));
}

Section restart_section(const entropy::Restart& restart, bool is_iid) {
  Section section{is_iid ? "Restart test, IID track" : "Restart test"};
  section.blocks.emplace_back(
      Paragraph{fmt::format("Restart sanity check{}: the highest count in a row or column is {}, "
                            "and the cutoff for {:.6g} bits a sample is {}.",
                            is_iid ? " on the IID track" : "", with_commas(restart.x_max),
                            restart.h_initial, with_commas(restart.x_cutoff))});
  if (!restart.sanity_passed()) return section;
  const double least = *std::min(restart.h_rows, restart.h_columns);
  section.blocks.emplace_back(table_of_estimates(
      "", {{"Rows", &restart.rows, 1, least}, {"Columns", &restart.columns, 1, least}}));
  for (std::size_t i = 0; i < restart.iid_tests.size(); ++i)
    add_iid_tables(restart.iid_tests[i], i == 0 ? ", rows" : ", columns", section);
  return section;
}

Table health_table(const entropy::Health& health) {
  const auto row = [](std::string name, const entropy::HealthTest& test) -> Cells {
    Cell alarms("none");
    if (test.first_alarm)
      alarms = {fmt::format("{}, from offset {}", with_commas(test.alarms),
                            with_commas(*test.first_alarm)),
                Tone::kMarked};
    return {std::move(name), with_commas(test.cutoff), with_commas(test.highest), alarms,
            fmt::format("{:.2g}", test.expected_alarms)};
  };
  return {
      .caption = "",
      .head = {"Health test", "Cutoff", "Highest here", "Alarms here", "By chance, up to"},
      .body = {row("Repetition count", health.repetition_count),
               row(fmt::format("Adaptive proportion in {}", with_commas(health.window)),
                   health.adaptive_proportion)},
      .note = fmt::format("The cutoffs are for {} bits a sample and a false-alarm rate of 2^-{}.",
                          format_entropy(health.entropy), health.alpha_exponent)};
}

std::string estimator_titled(const std::string& key) {
  const auto* found = std::ranges::find(entropy::kEstimators, key, &entropy::EstimatorName::key);
  return found == entropy::kEstimators.end() ? key : std::string(found->title);
}

Table table_of_parts(const std::vector<PartEstimate>& parts, bool by_width) {
  Table table{"", {by_width ? "Low bits" : "From offset", "Bits a sample", "Bits a bit", "Set by"}};
  for (const PartEstimate& part : parts) {
    table.body.push_back(
        {by_width ? fmt::format("--window {}:0", part.width - 1) : with_commas(part.offset),
         fmt::format("{:.6f}", part.entropy), fmt::format("{:.6f}", part.entropy / part.width),
         estimator_titled(part.estimator)});
  }
  return table;
}

void add_capture_facts(const char* heading, const CaptureInfo& info, Table& table) {
  table.body.push_back({heading, info.source.name});
  if (!info.source.read_as.empty()) table.body.push_back({"Read as", info.source.read_as});
  table.body.push_back({"Assessed", fmt::format("{} of {}, with {} different values",
                                                count_of(info.samples, "sample"),
                                                count_of(info.width, "bit"), info.values)});
  table.body.push_back({"SHA-256", info.sha256 + " of the samples, one to a byte"});
  for (const FileDigest& file : info.files) {
    if (file.sha256 != info.sha256) table.body.push_back({"", file.sha256 + " of " + file.path});
  }
}

}  // namespace

Table estimate_table(Assessments assessments) {
  std::vector<EstimateColumn> columns;
  std::vector<std::string> groups;
  for (const EntropyAssessment& assessment : assessments) {
    const entropy::MinEntropy* found = assessment.main_estimate();
    if (found == nullptr || assessment.is_refuted_as_iid()) continue;
    groups.push_back(name_of(assessment));
    if (found->h_original || assessments.size() > 1)
      columns.push_back({"Samples", &found->literal, 1, found->h_assessed});
    if (found->h_bitstring || assessments.size() > 1)
      columns.push_back(
          {"Bitstring x width", &found->bitstring, assessment.capture->width, found->h_assessed});
  }
  Table table = table_of_estimates("Estimates, in bits a sample", columns);
  if (assessments.size() > 1) table.groups = std::move(groups);
  return table;
}

std::vector<Section> detail_sections(const EntropyAssessment& assessment) {
  std::vector<Section> sections;
  if (const entropy::MinEntropy* found = assessment.main_estimate();
      found != nullptr && !assessment.is_refuted_as_iid())
    sections.push_back(evidence_section(*found));
  if (!assessment.low_bits.empty())
    sections.push_back({"Low bits", {table_of_parts(assessment.low_bits, true)}});
  if (assessment.iid)
    add_iid_tables(assessment.iid->tests, "", sections.emplace_back(Section{"IID tests"}));
  if (assessment.restart) sections.push_back(restart_section(*assessment.restart, false));
  if (assessment.restart_iid) sections.push_back(restart_section(*assessment.restart_iid, true));
  if (assessment.health) sections.push_back({"Health tests", {health_table(*assessment.health)}});
  if (!assessment.drift.empty()) {
    sections.push_back({"Each million samples",
                        {table_of_parts(assessment.drift, false)},
                        assessment.drift.size() <= 20});
  }
  return sections;
}

Table provenance_table(const EntropyAssessment& assessment) {
  Table table{"", {}};
  if (assessment.capture) add_capture_facts("Source", *assessment.capture, table);
  if (assessment.restart_capture) add_capture_facts("Restarts", *assessment.restart_capture, table);
  if (assessment.settings.truncate)
    table.body.push_back({"Bitstring", "at most its first 1,000,000 bits"});
  for (const auto& [key, value] : assessment.settings.notes)
    table.body.push_back({"Note", fmt::format("{}={}", key, value)});
  return table;
}

}  // namespace bitassay::reports
