#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "command.h"
#include "core/base/text.h"
#include "core/settings/seeds.h"
#include "core/settings/size.h"
#include "pages/pages.h"
#include "wording.h"

namespace bitassay::reports {
namespace {

constexpr std::size_t kMostStreamFindingsShown = 5;

std::string count_of_streams(const StreamStudy& study) {
  return count_of(study.seeds.size(), study.has_row_numbers ? "row" : "seed");
}

std::string streams_headline(const StreamStudy& study) {
  return fmt::format(
      "{} the streams from {} of {} (false-alarm rate {} {:.3g}% in all)",
      study.passed() ? "PASS: no defect found by these tests in" : "FAIL: there is a defect in",
      count_of_streams(study), study.source.name, study.approximate ? "approximately" : "at most",
      100 * study.settings.false_alarm_rate);
}

std::vector<std::string> sentences_of(const StreamCheck& check) {
  std::vector<std::string> sentences;
  const std::size_t shown = std::min(check.findings.size(), kMostStreamFindingsShown);
  for (const StreamFinding& finding : std::span(check.findings).first(shown)) {
    std::string& sentence = sentences.emplace_back(finding.evidence + ".");
    sentence[0] = char(std::toupper(static_cast<unsigned char>(sentence[0])));
  }
  if (const std::uint64_t rest = check.findings.size() - shown + check.more_findings; rest > 0)
    sentences.push_back("And " + count_of(rest, "more pair") +
                        ", each of which involves a further stream.");
  return sentences;
}

Table table_of_checks(const StreamStudy& study) {
  Table table{"The streams of " + study.source.name,
              {"Check", "p-value", "Judgement", "What was checked"}};
  for (const StreamCheck& check : study.checks) {
    table.body.push_back({check.title, check.passed ? format_p(check.p_value) : "-",
                          check.passed
                              ? Cell(*check.passed ? "Pass" : "Fail", tone_of(*check.passed))
                              : Cell("skipped"),
                          check.remark});
  }
  table.note = fmt::format(
      "A check fails with a p-value of {:.3g} or less. The pairs were compared on {} of each "
      "stream.",
      study.check_rate, describe_size(study.bits_each));
  return table;
}

std::string streams_command(const StreamStudy& study, const SourceSpec& spec) {
  std::vector<std::string> words{"bitassay", "streams"};
  add_source(words, spec);
  if (!study.has_row_numbers) words.insert(words.end(), {"--seeds", describe_seeds(study.seeds)});
  if (study.seed_bits > 0)
    words.insert(words.end(), {"--seed-bits", fmt::to_string(study.seed_bits)});
  words.append_range(as_options(study.settings));
  return shell_command(std::move(words), study.plugins);
}

Section streams_provenance(const StreamStudy& study) {
  Table table{
      "",
      {},
      {{"Source", study.source.name},
       {"Read as", study.source.read_as},
       {study.has_row_numbers ? "Rows" : "Seeds", abridged(describe_seeds(study.seeds), 200)},
       {"SHA-256", fmt::format("{} of the first {} of each stream in turn", study.sha256,
                               count_of(study.bits_each, "bit"))}}};
  for (const FileDigest& file : study.files)
    table.body.push_back({"File", file.sha256 + " of " + file.path});
  add_run_facts(table, study);
  Section section{"Settings and provenance", {table}, false};
  if (study.source.spec)
    section.blocks.emplace_back(Command{streams_command(study, *study.source.spec)});
  return section;
}

Section interleaved_tables(Results results) {
  Section section{"The interleaved streams", result_tables(results).blocks, false};
  // That run's verdict is only one of the checks.
  for (Block& block : section.blocks)
    std::erase_if(std::get<Table>(block).body,
                  [](const Cells& cells) { return cells[0].text == "Verdict"; });
  return section;
}

std::vector<Suite> streams_suites(const StreamStudy& study) {
  using State = Case::State;
  const auto state_of = [](std::optional<bool> passed) {
    return !passed ? State::kSkipped : *passed ? State::kPassed : State::kFailed;
  };
  Suite suite{study.source.name, {{"Verdict", state_of(study.passed()), streams_headline(study)}}};
  for (const StreamCheck& check : study.checks) {
    suite.cases.push_back({check.title, state_of(check.passed),
                           check.findings.empty()
                               ? check.remark
                               : fmt::to_string(fmt::join(sentences_of(check), " "))});
  }
  return {suite};
}

// A line for each finding, and for each check that has none.
Table streams_tidy_rows(const StreamStudy& study) {
  Table table{"",
              {"source", "check", "p_value", "failed", "relation", "first_seed", "second_seed",
               "finding", "remark", "verdict"}};
  for (const StreamCheck& check : study.checks) {
    const auto add = [&](const StreamFinding& finding) {
      const auto seed = [&](std::size_t i) {
        return i < finding.seeds.size() ? fmt::to_string(finding.seeds[i]) : "";
      };
      table.body.push_back({study.source.name, check.id,
                            check.passed ? fmt::to_string(finding.p_value) : "",
                            fmt::to_string(check.passed == false), finding.relation, seed(0),
                            seed(1), finding.evidence, check.remark, verdict_cell(study.passed())});
    };
    std::ranges::for_each(check.findings, add);
    if (check.findings.empty()) add({"", {}, "", check.p_value});
  }
  return table;
}

}  // namespace

Page page_of(const StreamStudy& study) {
  Page page{.title = "bitassay streams: " + study.source.name,
            .headline = streams_headline(study),
            .tone = tone_of(study.passed()),
            .suites = [&study] { return streams_suites(study); },
            .tidy = [&study] { return streams_tidy_rows(study); }};
  add_particulars(page, study.settings.notes);
  Section lead;
  List findings;
  for (const StreamCheck& check : study.checks) findings.items.append_range(sentences_of(check));
  if (!findings.items.empty()) lead.blocks.emplace_back(findings);
  for (const std::string& note : study.notes) lead.blocks.emplace_back(Paragraph{note});
  page.sections = {lead, {"Checks", {table_of_checks(study)}}, meaning_of({})};
  if (!page.heading.empty()) page.sections.push_back(signatures());
  if (!study.results.empty()) page.sections.push_back(interleaved_tables(study.results));
  page.sections.push_back(streams_provenance(study));
  return page;
}

}  // namespace bitassay::reports
