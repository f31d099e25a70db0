#pragma once

#include "bitassay/report.h"
#include "core/settings/table.h"
#include "page.h"
#include "plots/plots.h"

namespace bitassay::reports {

Page page_of(const Result& result);
Page page_of(const Comparison& comparison);
Page page_of(const WindowSurvey& survey);
Page page_of(const std::vector<Diagnosis>& diagnoses);
Page page_of(const WganReport& report);
Page page_of(const RnsReport& report);
Page page_of(const Sweep& sweep);
Page page_of(const StreamStudy& study);
Page page_of(const DeviceReport& report);
Page page_of(const std::vector<EntropyAssessment>& assessments);

// The parts that pages share.
using Results = std::span<const Result>;

// What explains a run's headline.
Section reasons_for(const Result& result);
Section meaning_of(Results results);
// A table for each battery, with a group of columns for each result.
Section result_tables(Results results, std::span<const Throughput> throughputs = {});
// Gives a battery's table, which has a group for each result, its conditions and its brief note.
void describe_for_paper(Table& table, const std::vector<const Result*>& results,
                        const BatteryResult& kind);
Figure throughput_figure(const std::vector<Throughput>& throughputs);
Section result_figures(Results results);
Figure bit_images(std::vector<const Result*> results);
// Each test's worst row, in a column for each labelled result.
Drawing draw_test_map(const std::vector<std::pair<std::string, const Result*>>& columns);
Drawing draw_test_map(const std::vector<std::string>& labels,
                      const std::function<Result(std::size_t)>& result_at);
Figure loss_figure(const std::vector<Series>& losses);
Section provenance_of(Results results);
// The plugins, time, version and platform of a Result, a Lot or a StreamStudy.
void add_run_facts(Table& table, const auto& record) {
  for (const FileDigest& plugin : record.plugins)
    table.body.push_back({"Plugin", plugin.sha256 + " of " + plugin.path});
  table.body.push_back(
      {"Run", record.time + " by bitassay " + record.version + " on " + record.platform});
}
std::vector<Suite> suites_of(Results results);
Table tidy_rows(const std::vector<const Result*>& results);

// The parts of a report to sign. A run gets one if it has a title, or a standard with its own rule.
bool is_for_signing(const Result& result);
void add_particulars(Page& page, KeyValues notes);
// `more` are the lines of any further standard.
Table outcomes_by_standard(const Result& result, const std::vector<Cells>& more = {});
Section signatures();
void lay_out_for_signing(Page& page, const Result& result, const std::vector<Cells>& more = {});

std::vector<const Result*> pointers_to(Results results);
// For each battery that any of them ran, its first result.
std::vector<const BatteryResult*> batteries_in(Results results);
// Wilson's score interval for a pass rate, at 95%.
std::pair<double, double> confidence_interval(std::uint64_t passed, std::uint64_t total);
Cell verdict_cell(bool passed, std::size_t span = 1);
std::string score_of(const Result& result);
std::string throughput_of(std::span<const Throughput> throughputs, const std::string& source);

}  // namespace bitassay::reports
