#include "core/stats/gate.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/stats/distributions.h"

namespace bitassay::stats {
namespace {

bool has_own_rule(const BatteryResult& battery) { return battery.decision == Decision::kOwnRule; }

// The level is split evenly: one part for all the batteries that share the false-alarm rate, and
// one for each battery that has its standard's own rule.
double parts_of_level(const Result& result) {
  const bool any_share =
      std::ranges::count(result.batteries, Decision::kSharedRate, &BatteryResult::decision) > 0;
  return std::max(1, int(any_share) + int(std::ranges::count_if(result.batteries, has_own_rule)));
}

bool any_is_of(const BatteryResult& battery, const std::vector<Finding>& findings) {
  return std::ranges::any_of(findings,
                             [&](const Finding& one) { return battery.has_test(one.test); });
}

std::string name_of_row(const std::string& test, const std::string& label) {
  return label.empty() ? test : test + " " + label;
}

}  // namespace

std::vector<Finding> findings_at(const Result& result, double level) {
  const double each = level / parts_of_level(result);
  std::vector<Finding> findings = result.verdict.findings;
  std::erase_if(findings, [&](const Finding& finding) { return finding.p_value > each; });
  for (const BatteryResult& battery : result.batteries) {
    if (!has_own_rule(battery) || battery.p_value > each || any_is_of(battery, findings)) continue;
    const auto row = std::ranges::min_element(battery.rows, {}, &Evidence::p_value);
    if (row == battery.rows.end()) continue;
    findings.push_back({battery.key_of(*row), row->label,
                        "chance does not explain the figures of " + battery.title, row->counts,
                        battery.p_value});
  }
  return findings;
}

bool passes_but_for_chance(const Result& result, double level) {
  if (result.settings.rule == Rule::kNist || std::ranges::none_of(result.batteries, has_own_rule))
    return result.verdict.passed;
  return findings_at(result, level).empty() &&
         std::ranges::none_of(result.batteries, [](const BatteryResult& battery) {
           return !has_own_rule(battery) && battery.passed == false;
         });
}

LotMember member_of(const Result& result, std::optional<double> level) {
  const bool by_level = level && result.settings.rule != Rule::kNist;
  const std::vector<Finding> decisive =
      by_level ? findings_at(result, *level) : std::vector<Finding>();
  LotMember member{.source = result.source,
                   .files = result.files,
                   .sha256 = result.sha256,
                   .fails_lot = by_level ? !decisive.empty() : !result.verdict.passed,
                   .p_value = result.verdict.p_value,
                   .finding = {},
                   .batteries = {},
                   .result = std::nullopt};
  for (const BatteryResult& battery : result.batteries) {
    const bool decides = battery.share == 0 || result.settings.rule != Rule::kNist;
    member.batteries.push_back(
        {battery.id, battery.title, battery.passed,
         by_level ? any_is_of(battery, decisive) : decides && battery.passed == false,
         battery.p_value, battery.bits * battery.sequences});
    for (const Evidence& row : battery.rows) {
      if (battery.decision == Decision::kFigures)
        member.batteries.back().figures.emplace_back(name_of_row(row.test, row.label), row.counts);
    }
    if (has_own_rule(battery)) member.p_value = std::min(member.p_value, battery.p_value);
  }
  member.p_value = bonferroni(parts_of_level(result), member.p_value);
  if (const auto& findings = decisive.empty() ? result.verdict.findings : decisive;
      !findings.empty()) {
    const Finding& first = findings.front();
    member.finding = fmt::format("{} ({}: {})", first.symptom, name_of_row(first.test, first.label),
                                 first.evidence);
  }
  return member;
}

}  // namespace bitassay::stats
