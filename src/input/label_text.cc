#include "input/label_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/bits/adapter.h"
#include "input/integers.h"
#include "input/labels.h"
#include "input/stated_law.h"
#include "input/table.h"
#include "input/text_scanner.h"
#include "input/tokens.h"

namespace bitassay::input {
namespace {

class LabelText final : public Adapter<ValueSource, Input> {
 public:
  LabelText(std::unique_ptr<Input> input, Labels labels, std::uint64_t line)
      : Adapter(std::move(input)),
        labels_(std::move(labels)),
        text_(inner(), line,
              labels_.have_spaces() ? TextScanner::Items::kPhrases : TextScanner::Items::kWords) {
    info.size.reset();
    set_range(type, labels_.size() - 1);
  }

  std::uint64_t read(std::span<std::uint64_t> out) override {
    std::size_t count = 0;
    while (count < out.size() && text_.find_item()) {
      if (text_.rest.front() == ' ') {
        text_.rest.remove_prefix(1);
        continue;
      }
      const std::string_view item = trim_filler(text_.take_item());
      const auto outcome = labels_.find(item);
      if (!outcome)
        text_.reject(item, "is not among the outcomes",
                     "mend it, separate its labels, or add it to --labels or --weights");
      out[count++] = *outcome;
    }
    return count;
  }

 private:
  Labels labels_;
  TextScanner text_;
};

// A row's items, as the outcomes that they name.
std::vector<std::optional<std::uint64_t>> outcomes_in(const Line& row, const Labels& labels) {
  std::vector<std::optional<std::uint64_t>> outcomes;
  const auto ends_item = [&](char c) {
    return is_filler(c) && (c != ' ' || !labels.have_spaces());
  };
  for (std::string_view rest = trim_filler(row.text); !rest.empty() && !starts_comment(rest);) {
    const std::string_view item(rest.begin(), std::ranges::find_if(rest, ends_item));
    outcomes.push_back(labels.find(trim_filler(item)));
    rest = trim_filler(rest.substr(item.size()));
  }
  return outcomes;
}

// The rows before the first that has as many labels as the later rows, or nothing but labels.
std::size_t count_label_headers(const TextSample& sample, const Labels& labels, char separator) {
  const auto strays_and_labels = [&](const Line& row) {
    const auto outcomes = outcomes_in(row, labels);
    const auto strays = std::ranges::count(outcomes, std::optional<std::uint64_t>());
    return std::pair(strays, std::ssize(outcomes) - strays);
  };
  const auto has_label = [&](const Line& row) { return strays_and_labels(row).second > 0; };
  if (std::ranges::none_of(sample.lines, has_label)) return 0;  // So that the first is blamed.
  const Line& typical = sample.lines[sample.lines.size() / 2];
  const auto [usual_strays, usual_labels] = strays_and_labels(typical);
  const auto usual_cells = filled_cells(typical.text, separator);
  // A first row of data with a slip in it must be refused, and not passed over.
  const auto is_like_data = [&](const Line& row) {
    const auto cells = filled_cells(row.text, separator);
    const auto is_label = [&](std::string_view cell) { return labels.find(cell).has_value(); };
    return cells.size() > 1 && cells.size() == usual_cells.size() &&
           ((looks_numeric(cells[0]) && looks_numeric(usual_cells[0])) ||
            (separator != ' ' && !cells[0].empty() && std::ranges::any_of(cells, is_label) &&
             std::ranges::count_if(cells, is_label) + 1 >=
                 std::ranges::count_if(usual_cells, is_label)));
  };
  const auto is_header = [&](const Line& row) {
    const auto [strays, found] = strays_and_labels(row);
    if (is_like_data(row)) return false;
    return found == 0 ||
           (strays > usual_strays && (strays - usual_strays >= found || found + 1 < usual_labels));
  };
  const auto candidates = std::span(sample.lines).first(sample.lines.size() / 2);
  return std::size_t(std::ranges::find_if_not(candidates, is_header) - candidates.begin());
}

// Throws if the rows look like draws. Otherwise returns their length.
std::size_t check_rows(std::span<const Line> rows, const Labels& labels, const std::string& name,
                       const Options& options) {
  ValueType type;
  set_range(type, labels.size() - 1);
  const std::size_t length = outcomes_in(rows[rows.size() / 2], labels).size();
  std::vector<std::uint64_t> first;
  for (const Line& row : rows.first(std::min<std::size_t>(rows.size() - 1, 1000))) {
    const auto outcomes = outcomes_in(row, labels);
    if (outcomes.size() != length) return 0;
    for (const auto& outcome : outcomes) first.push_back(outcome.value_or(0));
  }
  type.row_length = rows.size() < 3 ? 0 : length;
  if (could_be_draws(type, options)) refuse_draws(name, type, first);
  return type.row_length;
}

}  // namespace

std::unique_ptr<ValueSource> label_text(std::unique_ptr<Input> input, const TextSample& sample,
                                        Options& options) {
  Labels labels = read_labels(options);
  const Line& typical = sample.lines[sample.lines.size() / 2];
  char separator = labels.have_spaces() ? ',' : ' ';
  for (const char mark : std::string_view(",|;\t"))
    separator = typical.text.contains(mark) ? mark : separator;
  if (separator == '|' && typical.text.contains(',')) separator = ',';  // Bars part a cell's list.
  if (const auto given = options.text("separator")) separator = parse_separator(*given);
  const std::size_t headers = count_label_headers(sample, labels, separator);
  const Line first = sample.lines[headers];
  const auto column = options.text("column");
  const bool has_other_cells =
      std::ranges::contains(outcomes_in(typical, labels), std::optional<std::uint64_t>());
  auto columns =
      column || has_other_cells ? choose_columns(sample, headers, separator, column) : std::nullopt;

  input->info.read_as += "text of labels";
  if (headers > 0) input->info.read_as += fmt::format(" from line {}", first.number);
  std::size_t row_length = 0;
  if (columns) {
    input->info.read_as += describe(*columns);
    input->skip(first.offset);
    columns->hold_lists = true;
    input = keep_columns(std::move(input), separator, *columns, first.number);
    row_length = check_rows(TextSample(*input, first.number).lines, labels, sample.name, options);
  } else {
    row_length = check_rows(sample.rows(headers), labels, sample.name, options);
    input->skip(first.offset);
    input = without_gaps(std::move(input), separator, sample.rows(headers));
  }
  auto values = std::make_unique<LabelText>(std::move(input), std::move(labels), first.number);
  values->type.row_length = row_length;
  return values;
}

}  // namespace bitassay::input
