#include "input/tokens.h"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

namespace bitassay::input {

bool is_wrapper(std::string_view token, char after) {
  return token.starts_with("dtype=") ||
         (after == '(' && (token == "array" || token == "tensor" || token.starts_with("np.")));
}

bool is_spreadsheet_error(std::string_view text) {
  const auto errors = {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"};
  return std::ranges::any_of(errors, [&](const char* error) { return text.starts_with(error); });
}

bool looks_numeric(std::string_view token) {
  const bool is_full_width = token.starts_with("\xEF\xBC");  // As East Asian keyboards type digits.
  if (is_full_width || is_spreadsheet_error(token)) return true;
  token.remove_prefix(std::min(token.size(), token.find_first_not_of("+-.")));
  if (token.empty()) return false;
  const auto words = {"nan", "inf", "infinity", "true", "false", "na", "n/a", "null", "none"};
  return (token[0] >= '0' && token[0] <= '9') ||
         std::ranges::any_of(words, [&](const char* word) { return boost::iequals(token, word); });
}

std::vector<std::string_view> split_tokens(std::string_view line, bool decimal_comma) {
  if (const std::size_t hash = line.find('#');
      hash < line.size() && starts_comment(line.substr(hash))) {
    line = line.substr(0, hash);
  }
  std::vector<std::string_view> tokens;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= line.size(); ++i) {
    const char c = i < line.size() ? line[i] : ' ';
    if (!is_filler(c) || (c == ',' && decimal_comma)) continue;
    const std::string_view token = line.substr(start, i - start);
    if (!token.empty() && !is_wrapper(token, c)) tokens.push_back(token);
    start = i + 1;
  }
  return tokens;
}

void split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells) {
  cells.clear();
  bool quoted = false;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= line.size(); ++i) {
    if (i < line.size()) {
      quoted ^= line[i] == '"';
      if (quoted || (line[i] != separator && (separator != ' ' || line[i] != '\t'))) continue;
    }
    std::string_view cell = line.substr(start, i - start);
    start = i + 1;
    while (!cell.empty() && is_filler(cell.front())) cell.remove_prefix(1);
    while (!cell.empty() && is_filler(cell.back())) cell.remove_suffix(1);
    if (!cell.empty() || separator != ' ') cells.push_back(cell);
  }
}

}  // namespace bitassay::input
