#include "input/number_layout.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <charconv>
#include <cmath>

#include "base/fail.h"
#include "base/text.h"
#include "input/tokens.h"

namespace bitassay::input {
namespace {

using Cells = std::vector<std::string_view>;

Cells cells_of(const Line& line, char separator) {
  Cells cells;
  split_cells(line.text.substr(line.text.starts_with('#') ? 1 : 0), separator, cells);
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::optional<double> number_in(std::string_view cell) {
  std::string text(cell.substr(cell.starts_with('+') ? 1 : 0));
  std::ranges::replace(text, ',', '.');
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

class LayoutFinder {
 public:
  LayoutFinder(const TextSample& sample, std::size_t headers, std::optional<Encoding> named,
               Options& options)
      : name_(sample.name),
        rows_(std::span(sample.lines).subspan(headers)),
        headers_(std::span(sample.lines).first(headers)),
        header_(headers > 0 ? headers_.back() : sample.last_comment),
        options_(options) {
    const std::string window = boost::to_lower_copy(options.text("window").value_or(""));
    if (named) {
      is_float_ = named == Encoding::kFloat;
    } else if (window == "paper" || window.starts_with("fixed") || options.text("range")) {
      is_float_ = !options.text("range");
    }
    layout_.hexadecimal = named == Encoding::kHex;
  }

  NumberLayout find() {
    find_separator();
    find_column();
    find_type();
    return layout_;
  }

 private:
  [[nodiscard]] std::size_t most_cells(char separator) const {
    std::size_t most = 0;
    for (const Line& row : rows_) most = std::max(most, cells_of(row, separator).size());
    return most;
  }

  template <class Check>
  [[nodiscard]] bool all_rows(Check check) const {
    return std::ranges::all_of(rows_, check);
  }

  // Whether every comma could be a decimal one: alone in its number, with a digit on each side.
  [[nodiscard]] bool commas_could_be_decimal() const {
    bool any = false;
    for (const Line& row : rows_) {
      for (const std::string_view token : split_tokens(row.text, true)) {
        const std::size_t comma = token.find(',');
        if (comma == std::string_view::npos || !looks_numeric(token)) continue;
        if (comma == 0 || !is_digits(token.substr(comma + 1, 1)) || !number_in(token)) return false;
        any = true;
      }
    }
    return any;
  }

  // A comma inside a quoted number parts no cells.
  [[nodiscard]] bool has_quoted_commas() const {
    return std::ranges::any_of(rows_, [](const Line& row) {
      return std::ranges::any_of(cells_of(row, ','), [](std::string_view cell) {
        return cell.find(',') != std::string_view::npos && number_in(cell);
      });
    });
  }

  // Whether each row could be one integer with its digits in groups of three.
  [[nodiscard]] bool could_be_grouped(char mark) const {
    return most_cells(mark) > 1 && all_rows([&](const Line& row) {
             const Cells cells = cells_of(row, mark);
             const auto is_group = [](auto cell) { return cell.size() == 3 && is_digits(cell); };
             return !cells.empty() && cells.size() <= 7 && cells[0].size() <= 3 &&
                    is_digits(cells[0]) && std::all_of(cells.begin() + 1, cells.end(), is_group);
           });
  }

  void find_separator() {
    if (const auto given = options_.text("separator")) {
      const std::string word = boost::to_lower_copy(*given);
      const std::array<std::string_view, 5> words{"comma", "semicolon", "tab", "space", "bar"};
      constexpr std::string_view kMarks = ",;\t |";
      const std::size_t index =
          word.size() == 1 ? kMarks.find(word[0]) : std::ranges::find(words, word) - words.begin();
      if (index >= kMarks.size())
        fail("--separator is '{}'; give {}", *given, fmt::join(words, ", "));
      layout_.separator = kMarks[index];
      layout_.decimal_comma =
          layout_.separator == ',' ? has_quoted_commas() : commas_could_be_decimal();
      return;
    }
    for (const char separator : {';', '\t', '|'}) {
      const auto is_parted = [&](const Line& row) { return cells_of(row, separator).size() > 1; };
      if (2 * std::ranges::count_if(rows_, is_parted) < std::ssize(rows_)) continue;
      layout_.separator = separator;
      layout_.decimal_comma = commas_could_be_decimal();
      return;
    }
    const bool parted = most_cells(',') > 1;
    const bool quoted = has_quoted_commas();
    layout_.decimal_comma = quoted || (parted && commas_could_be_decimal() && commas_are_decimal());
    layout_.separator = parted && (quoted || !layout_.decimal_comma) ? ',' : ' ';
    if (!layout_.decimal_comma && cells_of(header_, layout_.separator).size() < 2 &&
        could_be_grouped(layout_.separator)) {
      fail(
          "{}, line {}: '{}' could be one number in groups of three digits, or several. Save it "
          "without grouping, or add --separator {} if they are several",
          name_, rows_[0].number, printable(rows_[0].text),
          layout_.separator == ',' ? "comma" : "space");
    }
  }

  // Rows such as 0,25: one float, or two integers?
  [[nodiscard]] bool commas_are_decimal() const {
    if (cells_of(header_, ',').size() == most_cells(',') && !is_title(header_)) return false;
    if (is_float_) return *is_float_;
    const bool fractions = all_rows([](const Line& row) {
      return std::abs(number_in(split_tokens(row.text, true)[0]).value_or(1)) < 1;
    });
    if (fractions || options_.text("width")) return fractions;
    fail(
        "{}, line {}: the comma in '{}' could be a decimal comma, or part two values. Add --format "
        "float, or --separator comma",
        name_, rows_[0].number, printable(rows_[0].text.substr(0, 40)));
  }

  static bool is_title(const Line& line) { return line.text.find(", ") != std::string_view::npos; }

  // Row numbers and times rise all the way, and labels are no numbers. Values do neither.
  [[nodiscard]] bool has_other_columns() const {
    for (std::size_t column = 0; column < std::min<std::size_t>(layout_.columns, 16); ++column) {
      std::vector<double> values;
      std::size_t labels = 0;
      for (const Line& row : rows_.first(std::min<std::size_t>(rows_.size(), 64))) {
        const Cells cells = cells_of(row, layout_.separator);
        if (column >= cells.size()) continue;
        const auto value = number_in(cells[column]);
        if (value) values.push_back(*value);
        labels += std::size_t(!looks_numeric(cells[column]) ||
                              cells[column].find_first_of(":/") != std::string_view::npos);
      }
      const bool rises = values.size() >= 16 &&
                         std::ranges::adjacent_find(values, std::greater_equal()) == values.end();
      const bool is_list = rows_[0].text.find('[') != std::string_view::npos;
      if (rises || (labels > 2 && labels > values.size() && !layout_.hexadecimal && !is_list))
        return true;
    }
    return false;
  }

  void find_column() {
    const auto wanted = options_.text("column");
    const auto has_name = [&](std::string_view cell) {
      return wanted && boost::iequals(cell, *wanted);
    };
    for (const Line& line : headers_) {  // A row of units may come after the names.
      if (std::ranges::any_of(cells_of(line, layout_.separator), has_name)) header_ = line;
    }
    const Cells names = cells_of(header_, layout_.separator);
    layout_.columns = most_cells(layout_.separator);
    const bool named = names.size() == layout_.columns;
    const std::string choices =
        named ? printable(fmt::to_string(fmt::join(names, ", "))).substr(0, 200)
              : fmt::format("1 to {}", layout_.columns);
    if (!wanted) {
      if (layout_.columns < 2 || (!named && !has_other_columns())) return;
      fail(
          "{} is a table of {} columns; choose one with --column ({}), or give --column all to "
          "read it row by row",
          name_, layout_.columns, choices);
    }

    const auto found = std::ranges::find_if(names, has_name);
    if (is_digits(*wanted) && *wanted != "0") {
      layout_.column = parse_count(*wanted, "--column") - 1;
    } else if (found != names.end() && names.size() >= layout_.columns) {
      if (std::ranges::count_if(names, has_name) > 1) {
        fail("{} has two columns named '{}'; give --column its number", name_, *wanted);
      }
      layout_.column = found - names.begin();
    } else if (boost::iequals(*wanted, "all")) {
      return;
    }
    if (layout_.column.value_or(layout_.columns) >= layout_.columns) {
      fail("{} has no column '{}'; its columns are {}", name_, *wanted, choices);
    }
    if (layout_.separator != ' ') layout_.columns = std::max(layout_.columns, names.size());
  }

  [[nodiscard]] Cells values() const {
    Cells all;
    for (const Line& row : rows_) {
      if (!layout_.column) {
        std::ranges::copy(split_tokens(row.text, layout_.decimal_comma), std::back_inserter(all));
      } else if (const Cells cells = cells_of(row, layout_.separator);
                 *layout_.column < cells.size()) {
        all.push_back(cells[*layout_.column]);
      }
    }
    return all;
  }

  void find_type() {
    std::size_t fractions = 0;
    std::string_view fraction;
    int digits = 0;
    const Cells sample = values();
    for (const std::string_view cell : sample) {
      const double value = number_in(cell).value_or(0);
      if (std::isfinite(value) && value != std::floor(value) && fractions++ == 0)
        fraction = cell.substr(0, 40);
      digits = std::max(digits, significant_digits(cell));
    }
    // A few fractions among integers are slips, to be reported with their lines.
    if (!is_float_.value_or(2 * fractions > sample.size())) {
      layout_.is_signed =
          options_.text("range").value_or("").starts_with('-') ||
          (!options_.text("width") && !options_.text("window") &&
           std::ranges::any_of(sample, [](auto cell) { return cell.starts_with('-'); }));
      return;
    }
    const std::uint64_t width = parse_count(options_.text("width").value_or("64"), "--width");
    if (width != 32 && width != 64) {
      fail(
          "{} holds floats, such as '{}', for which --width is 32 or 64; --window chooses their "
          "bits. If those are integers, save them without thousands separators",
          name_, printable(fraction));
    }
    const bool restores_floats = digits >= (width == 32 ? 8 : 17);
    layout_.type = {.width = int(width), .is_float = true, .digits = restores_floats ? 0 : digits};
  }

  const std::string& name_;
  std::span<const Line> rows_;
  std::span<const Line> headers_;
  Line header_;  // The one most likely to name the columns.
  Options& options_;
  std::optional<bool> is_float_;
  NumberLayout layout_;
};

std::string dieharder_field(const TextSample& sample, std::size_t index, std::string_view key) {
  const Cells tokens =
      index < sample.lines.size() ? split_tokens(sample.lines[index].text) : Cells{};
  return tokens.size() == 2 && boost::iequals(tokens[0], key) ? std::string(tokens[1]) : "";
}

}  // namespace

NumberLayout find_number_layout(const TextSample& sample, std::size_t headers,
                                std::optional<Encoding> named, Options& options) {
  return LayoutFinder(sample, headers, named, options).find();
}

bool has_dieharder_header(const TextSample& sample) {
  return !dieharder_field(sample, 0, "type:").empty() &&
         !dieharder_field(sample, 2, "numbit:").empty();
}

NumberLayout dieharder_layout(const TextSample& sample) {
  const std::string type = boost::to_lower_copy(dieharder_field(sample, 0, "type:"));
  if (!has_dieharder_header(sample) || sample.lines.size() <= kDieharderHeaders ||
      (type != "d" && type != "u" && type != "i" && type != "x")) {
    fail(
        "{} lacks dieharder's lines 'type: d', 'count: N' and 'numbit: W', then values; check "
        "--format",
        sample.name);
  }
  const std::uint64_t width = parse_count(dieharder_field(sample, 2, "numbit:"), "numbit");
  if (width < 1 || width > 64) fail("{} has numbit {}, not 1 to 64", sample.name, width);
  const std::uint64_t count = parse_count(dieharder_field(sample, 1, "count:"), "count");
  if (count > std::uint64_t{1} << 50) fail("{} has a damaged count, {}", sample.name, count);
  return {.type = {.width = int(width)}, .hexadecimal = type == "x", .count = count};
}

}  // namespace bitassay::input
