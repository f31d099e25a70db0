#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "formats/writers.h"
#include "wording.h"

namespace bitassay::reports {
namespace {

std::size_t columns_per_group(const Table& table) {
  return (table.head.size() - 1) / table.groups.size();
}

// The first cell, and those that start in columns `first` to `end`.
Cells slice(const Cells& cells, std::size_t first, std::size_t end) {
  Cells kept;
  std::size_t column = 0;
  for (const Cell& cell : cells) {
    if (column == 0 || (column >= first && column < end)) kept.push_back(cell);
    column += cell.span;
  }
  return kept;
}

// "ck/best.onnx" is "best", and "pcg64:seed=1" is "pcg64". What stays long or ambiguous is
// numbered.
std::vector<std::string> short_names(const std::vector<std::string>& names) {
  constexpr std::size_t kLongest = 10;
  std::vector<std::string> stems;
  for (std::string name : names) {
    if (characters_in(name) > kLongest) name.erase(0, name.rfind('/') + 1);
    if (characters_in(name) > kLongest) name = name.substr(0, name.find_first_of(":,."));
    stems.push_back(std::move(name));
  }
  const auto is_unfit = [&](const std::string& stem) {
    return stem.empty() || characters_in(stem) > kLongest || std::ranges::count(stems, stem) > 1;
  };
  std::vector<std::string> shortened;
  for (const auto& [place, stem] : std::views::zip(std::views::iota(1), stems))
    shortened.push_back(is_unfit(stem) ? fmt::format("({})", place) : stem);
  return shortened;
}

// A unit that follows each figure of a line moves to the line's name.
void lift_unit(Cells& cells) {
  const auto figures = std::span(cells).subspan(1);
  const auto is_blank = [](const Cell& cell) { return cell.text == "-"; };
  const auto first = std::ranges::find_if_not(figures, is_blank);
  if (first == figures.end() || !first->text.ends_with("/s") || !first->text.contains(' ')) return;
  const std::string unit = first->text.substr(first->text.rfind(' '));
  if (!std::ranges::all_of(
          figures, [&](const Cell& cell) { return is_blank(cell) || cell.text.ends_with(unit); }))
    return;
  for (Cell& cell : figures) {
    if (!is_blank(cell)) cell.text.resize(cell.text.size() - unit.size());
  }
  cells[0].text = cells[0].text.substr(0, cells[0].text.find(',')) + "," + unit;
}

// The one cell that stands for a group in a narrow table. `own` is the line's name and the group's
// cells. A judgement that is shown in words needs no footnote mark.
Cell sole_cell(const Cells& own) {
  const Tone tone = own.back().tone;
  const bool is_long_p = own[1].text.starts_with("p ") && tone == Tone::kFail;
  if (own.size() > 2 && !is_long_p) return {own[1].text, tone};
  Cell words(is_long_p ? "Fail" : own[1].text);
  words.is_heading = tone == Tone::kFail;
  return words;
}

}  // namespace

Table one_column_each(const Table& table) {
  const std::size_t width = columns_per_group(table);
  const std::vector<std::string> names = short_names(table.groups);
  Table narrow{table.caption, {table.head[1]}};
  narrow.head.insert(narrow.head.end(), names.begin(), names.end());
  for (const Cells& cells : table.body) {
    Cells& kept = narrow.body.emplace_back(Cells{short_test_name(cells[0].text)});
    for (std::size_t group = 0; group < names.size(); ++group) {
      const Cells own = slice(cells, 1 + group * width, 1 + (group + 1) * width);
      if (own.size() == 1) {
        kept.emplace_back("");
        continue;
      }
      kept.push_back(sole_cell(own));
    }
    lift_unit(kept);
  }
  std::vector<std::string> key;
  for (const auto& [name, full] : std::views::zip(names, table.groups)) {
    if (name != full) key.push_back(full.contains(name) ? full : name + " is " + full);
  }
  if (!key.empty()) narrow.note = fmt::format("In full: {}. ", fmt::join(key, "; "));
  Table renamed{.caption = "", .head = {}, .groups = names, .conditions = table.conditions};
  narrow.note += describe_conditions(renamed, table.caption) + table.note;
  return narrow;
}

std::string describe_conditions(const Table& table, std::string_view said) {
  std::vector<std::string> common;
  std::string text;
  for (const std::vector<std::string>& facts : table.conditions) {
    for (auto fact = facts.begin(); fact != facts.end(); ++fact) {
      if (said.contains(*fact) || std::ranges::find(facts, *fact) != fact) continue;
      std::vector<std::string> names;
      for (const auto& [own, name] : std::views::zip(facts, table.groups)) {
        if (own == *fact) names.push_back(name);
      }
      if (names.size() == facts.size()) {
        common.push_back(*fact);
      } else {
        text += fmt::format("{}: {}. ", fmt::join(names, ", "), *fact);
      }
    }
  }
  return common.empty() ? text : fmt::format("Tested: {}. {}", fmt::join(common, "; "), text);
}

void leave_out_skipped(Table& table) {
  std::vector<std::string> names;
  std::erase_if(table.body, [&](const Cells& cells) {
    const auto is_skipped = [](const Cell& cell) { return cell.text == "skipped"; };
    if (cells.size() < 2 || !std::ranges::all_of(cells | std::views::drop(1), is_skipped))
      return false;
    names.push_back(cells[0].text);
    return true;
  });
  if (!names.empty())
    table.note += fmt::format(" Skipped at this length: {}.", fmt::join(names, ", "));
}

Table particulars_table(const Page& page) {
  Table table{"", {}};
  for (const auto& [heading, value] : page.particulars) table.body.push_back({heading, value});
  return table;
}

Cells group_head(const Table& table) {
  if (table.groups.empty()) return {};
  Cells cells{""};
  for (const std::string& group : table.groups)
    cells.emplace_back(group, Tone::kPlain, columns_per_group(table));
  return cells;
}

std::vector<Table> split_groups(const Table& table, std::size_t most) {
  if (table.groups.size() <= most) return {table};
  const std::size_t width = columns_per_group(table);
  std::vector<Table> tables;
  for (std::size_t first = 0; first < table.groups.size(); first += most) {
    const std::size_t end = std::min(first + most, table.groups.size());
    Table& part = tables.emplace_back(Table{table.caption + (first > 0 ? " (continued)" : ""),
                                            slice(table.head, 1 + first * width, 1 + end * width)});
    for (const Cells& cells : table.body)
      part.body.push_back(slice(cells, 1 + first * width, 1 + end * width));
    part.groups.assign(table.groups.begin() + std::ptrdiff_t(first),
                       table.groups.begin() + std::ptrdiff_t(end));
    for (const std::vector<std::string>& facts : table.conditions)
      part.conditions.emplace_back(facts.begin() + std::ptrdiff_t(first),
                                   facts.begin() + std::ptrdiff_t(end));
  }
  tables.back().note = table.note;
  return tables;
}

}  // namespace bitassay::reports
