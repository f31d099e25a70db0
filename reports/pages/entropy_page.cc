#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.h"
#include "entropy_json.h"
#include "formats/writers.h"
#include "pages/entropy_parts.h"
#include "pages/entropy_wording.h"
#include "pages/pages.h"

namespace bitassay {
namespace reports {
namespace {

Tone tone_of_all(Assessments all) {
  if (!std::ranges::all_of(all, &EntropyAssessment::passed)) return Tone::kFail;
  return all[0].settings.claim ? Tone::kPass : Tone::kPlain;
}

std::string headline_of_several(Assessments all) {
  const auto& least = *std::ranges::min_element(all, {}, &EntropyAssessment::min_entropy);
  return fmt::format("{} ({}, the least of {} sources)", headline(least), name_of(least),
                     all.size());
}

Table summary_of_several(Assessments all) {
  Table table{"", {"Source", "Bits a sample", "Width", "Samples", "Perfect source", "Set by"}};
  const bool is_judged = tone_of_all(all) != Tone::kPlain;
  if (is_judged) table.head.emplace_back("Verdict");
  for (const EntropyAssessment& one : all) {
    const std::optional<double> found = one.min_entropy();
    const CaptureInfo info = one.capture.value_or(one.restart_capture.value_or(CaptureInfo{}));
    Cells& cells = table.body.emplace_back(Cells{
        name_of(one), found ? fmt::format("{:.6f}", *found) : "none", fmt::to_string(info.width),
        with_commas(info.samples), one.perfect ? format_entropy(one.perfect->median) : "-",
        found && one.capture ? set_by(*one.main_estimate()) : "-"});
    if (is_judged) cells.push_back(verdict_cell(one.passed()));
  }
  return table;
}

Section opening_of(Assessments all) {
  Section opening{""};
  if (all.size() > 1) opening.blocks.emplace_back(summary_of_several(all));
  for (const std::string& reason :
       all.size() == 1 ? reasons_for(all[0]) : std::vector<std::string>())
    opening.blocks.emplace_back(Paragraph{reason});
  return opening;
}

// The terminal shows only what tells the sources apart.
void add_each_of_several(Assessments all, Page& page) {
  for (const EntropyAssessment& one : all) {
    page.sections.push_back(
        {name_of(one), {Paragraph{name_of(one) + ": " + headline(one)}, List{reasons_for(one)}}});
    for (Section& section : detail_sections(one)) {
      const bool on_terminal = section.title == "Low bits";
      page.sections.push_back(
          {name_of(one) + ": " + section.title, std::move(section.blocks), on_terminal});
    }
  }
}

void add_entropy_provenance(Assessments all, Page& page) {
  Section section{"Provenance", {}, all.size() == 1};
  for (const EntropyAssessment& one : all) {
    if (Table facts = provenance_table(one); !facts.body.empty())
      section.blocks.emplace_back(std::move(facts));
    if (const std::string command = command_for(one); !command.empty())
      section.blocks.emplace_back(Command{command});
  }
  page.sections.push_back(std::move(section));
  page.sections.push_back(
      {"Method",
       {Paragraph{fmt::format(
           "Assessed by NIST SP 800-90B at {}, with bitassay {} on {}. NIST's validation server "
           "runs its own tool. These figures predict its results, and do not replace them.",
           all[0].time, all[0].version, all[0].platform)}},
       false});
}

}  // namespace

Page page_of(const std::vector<EntropyAssessment>& assessments) {
  const Assessments all = assessments;
  const bool is_one = all.size() == 1;
  Page page{"bitassay entropy: " + (is_one ? name_of(all[0]) : count_of(all.size(), "source")),
            is_one ? headline(all[0]) : headline_of_several(all),
            tone_of_all(all),
            {opening_of(all)},
            [=] {
              std::vector<Suite> suites;
              for (const EntropyAssessment& one : all) suites.push_back(suite_of(one));
              return suites;
            },
            [=] { return tidy_table(all); }};
  Section estimates{"Estimates"};
  if (Table table = estimate_table(all); !table.body.empty())
    estimates.blocks.emplace_back(std::move(table));
  for (Figure& figure : entropy_figures(all)) estimates.blocks.emplace_back(std::move(figure));
  if (!estimates.blocks.empty()) page.sections.push_back(std::move(estimates));
  if (is_one) {
    std::ranges::move(detail_sections(all[0]), std::back_inserter(page.sections));
  } else {
    add_each_of_several(all, page);
  }
  add_entropy_provenance(all, page);
  return page;
}

}  // namespace reports

std::string to_table(const std::vector<EntropyAssessment>& assessments) {
  return write_text(reports::page_of(assessments));
}

}  // namespace bitassay
