#include "input/text_headers.h"

#include <algorithm>

#include "input/text_encoding.h"
#include "input/tokens.h"

namespace bitassay::input {
namespace {

constexpr std::size_t kMostHeaders = 100;

// pandas numbers columns that have no names. Small values could be such a row by chance.
bool numbers_the_columns(const Line& line, const Line& typical) {
  const auto tokens = split_tokens(line.text);
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i] != std::to_string(i)) return false;
  }
  const std::size_t longest =
      std::ranges::max(split_tokens(typical.text), {}, &std::string_view::size).size();
  const bool has_unnamed_index = line.text.starts_with(',') && !typical.text.starts_with(',');
  const bool is_table = tokens.size() > 1 && line.text.find(',') != std::string_view::npos;
  const bool is_fraction = typical.text.find('.') != std::string_view::npos;
  return has_unnamed_index || (is_table && (tokens.size() >= 8 || longest >= 3)) ||
         (tokens.size() == 1 && is_fraction && longest >= 7);
}

bool is_number_title(const Line& line) {
  const auto tokens = split_tokens(line.text);
  const auto numbers = std::size_t(std::ranges::count_if(tokens, looks_numeric));
  const bool starts_with_word = std::isalpha(static_cast<unsigned char>(line.text[0])) != 0;
  const bool has_list = line.text.find('[') != std::string_view::npos;
  return 2 * numbers <= tokens.size() ||
         (numbers < tokens.size() && starts_with_word && tokens.size() <= 4 && !has_list);
}

bool is_digits_title(const Line& line, std::span<const Line> later, Encoding encoding) {
  const double digits = share_of_digits({&line, 1}, encoding);
  const auto tokens = split_tokens(line.text);
  const std::size_t usual = split_tokens(later[0].text)[0].size();
  if (encoding == Encoding::kBase64) {
    return tokens.size() > 1 || line.text.starts_with("-----") || digits < 0.9 ||
           tokens[0].size() < std::min<std::size_t>(usual, 16);
  }
  // A word such as adc is hex too, but not of the length that all the values have.
  const bool is_odd_word = line.text.find_first_of("0123456789") == std::string_view::npos &&
                           tokens[0].size() != usual &&
                           std::ranges::all_of(later, [&](const Line& row) {
                             return split_tokens(row.text)[0].size() == usual;
                           });
  return (digits <= 0.75 || is_odd_word) && !std::ranges::all_of(tokens, looks_numeric);
}

// A row as wide as the data, with data in any cell, is data. Lines of settings such as "Seed,42"
// are the exception, where they come before the columns' names.
std::size_t count_table_headers(std::span<const Line> lines, std::size_t width, char separator) {
  std::size_t headers = 0;
  bool past_names = false;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const auto cells = filled_cells(lines[i].text, separator);
    const bool has_data = std::ranges::any_of(cells, looks_like_data);
    const bool is_wide = cells.size() + 1 >= width && cells.size() > 1;
    if (has_data && (past_names || looks_like_data(cells[0]))) break;
    if (has_data && is_wide) continue;
    if (i > headers && !is_wide) break;
    headers = i + 1;
    past_names |= cells.size() >= width;
  }
  return headers;
}

}  // namespace

std::size_t count_headers(const TextSample& sample, Encoding encoding) {
  const auto later = sample.later_lines();
  const Line& typical = later[later.size() / 2];
  const auto candidates =
      std::span(sample.lines).first(std::min(sample.lines.size() - 1, kMostHeaders));
  const std::size_t bar = typical.text.find_first_of(";\t|");
  const std::size_t mark = bar < typical.text.size() ? bar : typical.text.find(',');
  const char separator = mark < typical.text.size() ? typical.text[mark] : ' ';
  const auto cells = filled_cells(typical.text, separator);
  const bool is_table = cells.size() > 1 && std::ranges::any_of(cells, looks_like_data) &&
                        (encoding >= Encoding::kInt
                             ? separator != ' ' || !std::ranges::all_of(cells, looks_like_data)
                             : separator != ' ' && cells.front().size() != cells.back().size());
  const auto is_title = [&](const Line& line) {
    if (encoding < Encoding::kInt) return is_digits_title(line, later, encoding);
    // Rows that start with a label, as adc:1938 does, have no title that can be told from them.
    return is_number_title(line) &&
           (!is_number_title(typical) || line.text.substr(0, 2) != typical.text.substr(0, 2));
  };
  const std::size_t count =
      is_table ? count_table_headers(candidates, cells.size(), separator)
               : std::ranges::find_if_not(candidates, is_title) - candidates.begin();
  return count +
         std::size_t(count < candidates.size() && numbers_the_columns(candidates[count], typical));
}

}  // namespace bitassay::input
