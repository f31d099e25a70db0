#include "input/text_sample.h"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "base/fail.h"
#include "input/digit_text.h"
#include "input/tokens.h"

namespace bitassay::input {
namespace {

std::string_view without_hex_prefix(std::string_view token) {
  return boost::istarts_with(token, "0x") ? token.substr(2) : token;
}

// The share of the lines' characters, filler aside, that pass the check.
template <class Check>
double share(std::span<const Line> lines, Check check) {
  double passed = 0;
  double all = 0;
  for (const Line& line : lines) {
    for (const std::string_view token : split_tokens(line.text)) {
      const std::string_view digits = without_hex_prefix(token);
      passed += double(std::ranges::count_if(digits, check));
      all += double(digits.size());
    }
  }
  return passed / std::max(all, 1.0);
}

double share_of_digits(std::span<const Line> lines, Encoding encoding) {
  const char extra = encoding == Encoding::kHex ? ':' : '=';
  return share(lines, [&](char c) {
    return digit_value(encoding, c) >= 0 || (c == extra && encoding != Encoding::kBits);
  });
}

std::size_t count_numbers(const Line& line) {
  return std::ranges::count_if(split_tokens(line.text), looks_numeric);
}

// The lines that hold the second half of the sample's characters: well clear of any title.
std::span<const Line> later_lines(const TextSample& sample) {
  const std::size_t middle = (sample.lines.back().offset + sample.lines.back().text.size()) / 2;
  const auto first = std::ranges::find_if(
      sample.lines, [&](const Line& line) { return line.offset + line.text.size() >= middle; });
  return {first, sample.lines.end()};
}

struct RowShape {
  std::size_t filled = 0;
  std::size_t numbers = 0;
};

RowShape shape_of(const Line& line, char separator) {
  std::vector<std::string_view> cells;
  split_cells(line.text, separator, cells);
  return {cells.size() - std::ranges::count(cells, ""),
          std::size_t(std::ranges::count_if(cells, looks_numeric))};
}

// For rows that hold labels beside their numbers.
bool is_table_header(const Line& line, const Line* previous, const Line& typical, char separator) {
  const RowShape own = shape_of(line, separator);
  const RowShape usual = shape_of(typical, separator);
  if (own.numbers == 0 || 2 * own.filled <= usual.filled) return true;
  const bool follows_names =
      previous != nullptr && shape_of(*previous, separator).filled >= usual.filled;
  return !follows_names && own.numbers < usual.numbers;
}

bool is_number_header(const Line& line, const Line* previous, const Line& typical) {
  // pandas leaves the name of its index empty, and may number the other columns.
  if (line.text == ",0" || line.text.starts_with(",0,1")) return true;
  if (count_numbers(typical) < split_tokens(typical.text).size()) {
    const std::size_t mark = std::min(typical.text.find_first_of(";\t|"), typical.text.find(','));
    return is_table_header(line, previous, typical,
                           mark < typical.text.size() ? typical.text[mark] : ' ');
  }
  const std::size_t tokens = split_tokens(line.text).size();
  const std::size_t numbers = count_numbers(line);
  const bool starts_with_word = std::isalpha(static_cast<unsigned char>(line.text[0])) != 0;
  const bool has_list = line.text.find('[') != std::string_view::npos;
  return 2 * numbers <= tokens ||
         (numbers < tokens && starts_with_word && tokens <= 4 && !has_list);
}

// A line that is mostly data is data, so that a slip in it is an error and not a lost line.
bool is_header(const Line& line, const Line* previous, const Line& typical, Encoding encoding) {
  if (encoding >= Encoding::kInt) return is_number_header(line, previous, typical);
  const double digits = share_of_digits({&line, 1}, encoding);
  const std::size_t tokens = split_tokens(line.text).size();
  if (encoding != Encoding::kBase64) return digits <= 0.75 && count_numbers(line) < tokens;
  return tokens > 1 || line.text.starts_with("-----") || digits < 0.9 ||
         line.text.size() < std::min<std::size_t>(typical.text.size(), 16);
}

}  // namespace

TextSample::TextSample(Input& input) : name(input.info.name) {
  const std::size_t wanted = input.info.supply == Supply::kFile ? 1 << 16 : 1 << 12;
  std::string_view text = input.peek(wanted);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    fail("{} is UTF-16 text; save it as UTF-8", name);
  }
  if (text.size() == wanted) {  // Its last line, or failing that its last value, may be cut short.
    const std::size_t line_end = text.find_last_of("\r\n");
    const bool has_lines = line_end != std::string_view::npos && line_end > wanted / 2;
    const std::size_t end = has_lines ? line_end : text.find_last_of(" \t;,");
    if (end > wanted / 2) text = text.substr(0, end);
  }
  Line line{.text = {}, .offset = text.starts_with("\xEF\xBB\xBF") ? 3U : 0U};
  for (; line.offset < text.size(); ++line.number) {
    const std::size_t end = std::min(text.size(), text.find_first_of("\r\n", line.offset));
    line.text = text.substr(line.offset, end - line.offset);
    if (!split_tokens(line.text).empty()) {
      lines.push_back(line);
    } else if (lines.empty() && line.text.starts_with('#')) {
      last_comment = line;
    }
    line.offset = end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
  }
  if (lines.empty()) {
    fail("{} is empty: {} holds no data", name, text.size() < wanted / 2 ? "it" : "its start");
  }
}

Encoding guess_encoding(const TextSample& sample, bool expects_integers) {
  const auto lines = later_lines(sample);
  const auto share_of = [&](std::string_view set) {
    return share(lines, [&](char c) { return set.find(c) != std::string_view::npos; });
  };
  const auto tokens = split_tokens(lines.front().text);
  const std::size_t longest = std::ranges::max(tokens, {}, &std::string_view::size).size();
  const bool has_commas = lines.front().text.find(',') != std::string_view::npos;
  const bool has_numbers = std::ranges::any_of(lines, count_numbers);
  if (has_numbers && share_of(".") > 0.02) return Encoding::kInt;
  // Single digits between commas go as numbers, so that a table's columns are noticed.
  if (const double bits = share_of_digits(lines, Encoding::kBits); bits > 0.75) {
    if (expects_integers && (bits < 1 || longest == 1)) return Encoding::kInt;
    const bool in_cells = lines.front().text.find_first_of(",;") != std::string_view::npos;
    return in_cells && (longest < 4 || (has_commas && longest < 8)) ? Encoding::kInt
                                                                    : Encoding::kBits;
  }
  if (share_of_digits(lines, Encoding::kHex) > 0.98 && share_of("abcdfABCDF") > 0.05) {
    return Encoding::kHex;
  }
  const bool mixed_case =
      share(lines, [](unsigned char c) { return std::isupper(c) != 0; }) > 0.2 &&
      share(lines, [](unsigned char c) { return std::islower(c) != 0; }) > 0.2;
  if (mixed_case && longest >= 16 && tokens.size() == 1 &&
      share_of_digits(lines, Encoding::kBase64) > 0.98) {
    return Encoding::kBase64;
  }
  if (!has_numbers) {
    fail(
        "{} is text, but not of bits, numbers, hex or base64. Name its format with --format; "
        "--format bytes tests its characters as packed bits",
        sample.name);
  }
  return Encoding::kInt;
}

std::size_t count_headers(const TextSample& sample, Encoding encoding) {
  const auto later = later_lines(sample);
  const Line& typical = later[later.size() / 2];
  std::size_t count = 0;
  for (const Line* previous = nullptr; count + 1 < sample.lines.size();
       previous = &sample.lines[count++]) {
    if (!is_header(sample.lines[count], previous, typical, encoding)) break;
  }
  return count;
}

bool hex_width_is_unclear(std::span<const Line> lines, bool named_by_user) {
  std::vector<std::string_view> values;
  for (const Line& line : lines) {
    for (const std::string_view token : split_tokens(line.text)) {
      values.push_back(without_hex_prefix(token));
    }
  }
  if (values.size() < 3) return false;
  values.pop_back();  // A dump's last line may be short.
  const auto [shortest, longest] = std::ranges::minmax(values, {}, &std::string_view::size);
  if (longest.size() > 16) return false;
  if (shortest.size() != longest.size()) return true;
  return !named_by_user && values.size() >= 40 && std::ranges::all_of(values, [](auto digits) {
    return !digits.empty() && digit_value(Encoding::kHex, digits[0]) < 8;
  });
}

}  // namespace bitassay::input
