#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>

#include "core/base/text.h"
#include "core/stats/marks.h"
#include "lines.h"
#include "pages/pages.h"
#include "wording.h"

namespace bitassay::reports {
namespace {

void add_line_cells(Cells& cells, const Line* line, bool has_rates) {
  const std::size_t width = has_rates ? 3 : 2;
  if (line == nullptr || line->total == 0) {
    cells.emplace_back(line == nullptr   ? "-"
                       : line->rows == 0 ? "skipped"
                                         : "n/a",
                       Tone::kPlain, width);
    return;
  }
  cells.emplace_back(has_rates && line->shows_p ? "p " + line->figure : line->figure);
  if (has_rates && !line->shows_p) {
    const auto [low, high] = confidence_interval(line->summary.passed, line->total);
    cells.back().detail = fmt::format("{:.3f} to {:.3f}", low, high);
  }
  if (has_rates) cells.emplace_back(line->uniformity);
  // Columns stand side by side here, so the counts of rows are shorter than in one run's table.
  const std::string judgement = boost::replace_first_copy(
      boost::replace_first_copy(line->judgement, " in ", " "), " of ", "/");
  cells.emplace_back(line->tone == Tone::kPass ? "Pass" : judgement, line->tone);
}

// What was skipped or changed in one battery, with each sentence once.
std::string remarks_on(Results results, std::span<const std::vector<Line>> lines,
                       const std::string& id) {
  std::vector<std::string> remarks;
  const auto add = [&](const std::string& remark) {
    if (std::ranges::count(remarks, remark) == 0) remarks.push_back(remark);
  };
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Result& result = results[i];
    const BatteryResult* battery = result.battery(id);
    if (battery == nullptr) continue;
    const std::string whose = results.size() > 1 ? " of " + result.source.name : "";
    for (const Line& line : lines[i]) {
      if (line.rows == 0 && line.total == 0) add(fmt::format("{} {}. ", line.name, line.judgement));
      if (line.applied_to > 0)
        add(fmt::format("{} applied to {}{}. ", line.name, count_of(line.applied_to, "sequence"),
                        whose));
    }
    for (const std::string& note : result.notes) {
      const auto is_about = [&](const BatteryResult& one) {
        return one.has_test(note.substr(0, note.find_first_of(" .")));
      };
      if (is_about(*battery) || (battery == &result.batteries.front() &&
                                 std::ranges::none_of(result.batteries, is_about)))
        add(note + " ");
    }
  }
  return fmt::to_string(fmt::join(remarks, ""));
}

Table battery_table(Results results, const BatteryResult& kind) {
  const bool has_rates = kind.is_tallied && std::ranges::any_of(results, [](const Result& result) {
                           return result.sequences > 1;
                         });
  // One run has room to show what each test saw.
  const bool has_evidence = results.size() == 1 && !kind.is_tallied;
  Table table{heading_of(kind), {kind.is_tallied ? "Test" : heading_of(kind)}};
  std::vector<std::vector<Line>> lines;
  std::vector<std::string> names;
  for (const Result& result : results) {
    table.groups.push_back(abridged(result.source.name, 40));
    const Cells head =
        has_rates
            ? Cells{"Pass rate", "Uniformity", "Judgement"}
            : Cells{kind.decision == Decision::kSharedRate ? "Least p" : "Result", "Judgement"};
    table.head.insert(table.head.end(), head.begin(), head.end());
    const BatteryResult* battery = result.battery(kind.id);
    lines.push_back(battery == nullptr ? std::vector<Line>() : lines_of(result, *battery));
    for (const Line& line : lines.back()) {
      if (std::ranges::count(names, line.name) == 0) names.push_back(line.name);
    }
  }
  for (const std::string& name : names) {
    Cells& cells = table.body.emplace_back(Cells{name});
    for (std::size_t i = 0; i < results.size(); ++i) {
      const auto line = std::ranges::find(lines[i], name, &Line::name);
      add_line_cells(cells, line == lines[i].end() ? nullptr : &*line, has_rates);
      if (has_evidence) cells[1].detail = line->evidence;
    }
  }
  table.note = remarks_on(results, lines, kind.id);
  describe_for_paper(table, pointers_to(results), kind);
  if (has_rates && results[0].sequences < stats::kSequencesForUniformity)
    table.note += "Uniformity needs 55 sequences. ";
  if (kind.decision != Decision::kSharedRate) return table;
  table.note += kind.is_tallied ? kJoiningRule
                                : "Each line shows the least p-value of a test's rows; its "
                                  "judgement allows for their number.";
  return table;
}

// How each source was read, where that chose some of each value's bits.
std::string describe_windows(Results results) {
  std::string text;
  for (const Result& result : results) {
    if (!boost::contains(result.source.read_as, "of each value's")) continue;
    text += fmt::format(" {} is read as {}.", result.source.name, result.source.read_as);
    for (const std::string& note : result.source.notes) text += " " + note;
  }
  return text;
}

std::string describe_sequences(const Result& result) {
  return fmt::format("{} of {}, at alpha {}{}", count_of(result.sequences, "sequence"),
                     count_of(result.bits, "bit"), result.settings.alpha,
                     result.settings.method == Method::kNist ? "" : ", with corrected p-values");
}

// Empty unless all have the same sequences and settings.
std::string describe_common_sizes(Results results) {
  const Result& first = results[0];
  const auto is_alike = [&](const Result& other) {
    return are_comparable(first, other) && other.sequences == first.sequences &&
           other.settings.alpha == first.settings.alpha &&
           other.settings.method == first.settings.method;
  };
  if (first.sequence_rows().empty() || !std::ranges::all_of(results, is_alike)) return "";
  return " on " + describe_sequences(first);
}

}  // namespace

void describe_for_paper(Table& table, const std::vector<const Result*>& results,
                        const BatteryResult& kind) {
  table.is_detail = kind.share > 0;
  std::vector<std::string> sizes;
  std::vector<std::string> windows;
  std::string note;
  const auto say = [&](const std::string& sentence) {
    if (!note.contains(sentence)) note += sentence + " ";
  };
  for (const Result* result : results) {
    const BatteryResult* own = result->battery(kind.id);
    sizes.push_back(own == nullptr    ? ""
                    : own->is_tallied ? describe_sequences(*result)
                                      : count_of(own->bits * own->sequences, "bit"));
    windows.push_back(
        boost::replace_last_copy(result->source.read_as, ", most significant bit first", ""));
    for (const BatteryResult& other : result->batteries) {
      if (kind.is_tallied && other.share > 0 && result->settings.rule != Rule::kNist)
        say(fmt::format("The verdict also covers {}.", other.title));
    }
  }
  table.conditions = {sizes, windows};
  if (kind.decision == Decision::kSharedRate) {
    note.insert(0, kind.is_tallied && results[0]->sequences > 1
                       ? "A test with more than two rows has their mean rate and worst judgement. "
                       : "Each line shows the least p-value of its rows. ");
  }
  table.brief_note = note;
}

std::vector<const Result*> pointers_to(Results results) {
  std::vector<const Result*> pointers;
  for (const Result& result : results) pointers.push_back(&result);
  return pointers;
}

std::vector<const BatteryResult*> batteries_in(Results results) {
  std::vector<const BatteryResult*> kinds;
  for (const Result& result : results) {
    for (const BatteryResult& battery : result.batteries) {
      if (std::ranges::count(kinds, battery.id, &BatteryResult::id) == 0) kinds.push_back(&battery);
    }
  }
  std::ranges::stable_partition(kinds, &BatteryResult::is_tallied);
  return kinds;
}

Cell verdict_cell(bool passed, std::size_t span) {
  return {passed ? "PASS" : "FAIL", tone_of(passed), span};
}

std::string score_of(const Result& result) {
  return fmt::format("{}/{}", result.verdict.score, result.verdict.of);
}

std::string throughput_of(std::span<const Throughput> throughputs, const std::string& source) {
  const auto found = std::ranges::find(throughputs, source, &Throughput::source);
  return found == throughputs.end() ? "-"
                                    : fmt::format("{:.3g} Gbit/s", found->bits_per_second / 1e9);
}

Section result_tables(Results results, std::span<const Throughput> throughputs) {
  std::vector<Table> tables;
  std::vector<const BatteryResult*> accompanying;
  for (const BatteryResult* kind : batteries_in(results)) {
    if (kind->share > 0)
      accompanying.push_back(kind);
    else
      tables.push_back(battery_table(results, *kind));
  }
  std::erase_if(tables, [](const Table& table) { return table.body.empty(); });
  if (tables.empty()) return {};
  const auto add_line = [&](Table& table, const std::string& name, const auto& cell_for) {
    Cells& cells = table.body.emplace_back(Cells{name});
    for (const Result& result : results)
      cells.emplace_back(cell_for(result)).span = (table.head.size() - 1) / results.size();
  };
  if (std::ranges::none_of(results, has_verdict))
    return {"Results", {tables.begin(), tables.end()}};
  add_line(tables.front(), tables.front().summary = "Score", score_of);
  const std::string score_rule = results[0].sequence_rows().empty()
                                     ? "The score counts the tests that pass."
                                     : "The score counts the tests with no marked row.";
  tables.front().note += " " + score_rule;
  tables.front().brief_note = tables.front().brief_note.value_or("") + score_rule;
  tables.front().note += describe_windows(results);
  // A battery with its table further down gets a line here if it explains a verdict.
  for (const BatteryResult* kind : accompanying) {
    const auto outcome = [&](const Result& result) {
      const BatteryResult* own = result.battery(kind->id);
      return own == nullptr ? std::nullopt : own->passed;
    };
    if (std::ranges::count(results, false, outcome) == 0) continue;
    add_line(tables.back(), heading_of(*kind), [&](const Result& result) {
      const std::optional<bool> passed = outcome(result);
      return passed ? Cell(*passed ? "Pass" : "Fail", tone_of(*passed)) : Cell("-");
    });
  }
  add_line(tables.back(), "Verdict",
           [](const Result& result) { return verdict_cell(result.verdict.passed); });
  if (!throughputs.empty()) {
    add_line(tables.back(), "Throughput, one core",
             [&](const Result& result) { return throughput_of(throughputs, result.source.name); });
  }
  tables[0].caption += describe_common_sizes(results);
  for (const BatteryResult* kind : accompanying) tables.push_back(battery_table(results, *kind));
  std::erase_if(tables, [](const Table& table) { return table.body.empty(); });
  return {"Results", {tables.begin(), tables.end()}};
}

Section provenance_of(Results results) {
  Section section{"Settings and provenance", {}, false};
  for (const Result& result : results) {
    const Settings& settings = result.settings;
    Pairs facts = provenance(result);
    std::string parameters;
    for (const auto& [name, value] : result.parameters)
      parameters += fmt::format("; {}={}", name, value);
    if (!result.sequence_rows().empty())
      facts.emplace_back(
          "Settings",
          fmt::format("alpha {}; {} p-values; {} verdict{}", settings.alpha,
                      settings.method == Method::kNist ? "NIST's" : "corrected",
                      settings.rule == Rule::kNist ? "NIST's per-row" : "calibrated", parameters));
    for (const std::string& note : result.notes) facts.emplace_back("Note", note);
    Table table{"", {}};
    for (const auto& [heading, value] : facts) table.body.push_back({heading, value});
    add_run_facts(table, result);
    section.blocks.emplace_back(std::move(table));
    if (const std::string command = command_for(result); !command.empty())
      section.blocks.emplace_back(Command{command});
  }
  return section;
}

}  // namespace bitassay::reports
