#include "bitassay/options.h"

#include <fmt/ranges.h>
#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/base/fail.h"

namespace bitassay {
namespace {

template <class T, class... Base>
std::optional<T> read_whole(std::string_view text, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base...);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

std::optional<std::uint64_t> read_power(std::string_view text, std::size_t caret) {
  const auto base = read_whole<std::uint64_t>(text.substr(0, caret));
  const auto exponent = read_whole<std::uint8_t>(text.substr(caret + 1));
  if (!base || !exponent) return std::nullopt;
  std::uint64_t power = 1;
  for (int i = 0; i < *exponent; ++i) {
    if (__builtin_mul_overflow(power, *base, &power)) return std::nullopt;
  }
  return power;
}

// Separators must stand between groups of three: "1,5" and "1.000" mean different things to
// different people.
std::string without_separators(std::string_view text) {
  std::string digits;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool separates =
        i > 0 && (text.size() - i) % 4 == 0 && (text[i] == ',' || text[i] == '_');
    if (!separates) digits += text[i];
  }
  return digits;
}

std::optional<std::uint64_t> read_count(std::string_view text) {
  if (text.starts_with("0x") || text.starts_with("0X")) {
    return read_whole<std::uint64_t>(text.substr(2), 16);
  }
  if (const std::size_t caret = text.find('^'); caret != std::string_view::npos) {
    return read_power(text, caret);
  }
  if (text.find_first_of("eE") == std::string_view::npos) {
    return read_whole<std::uint64_t>(without_separators(text));
  }
  // A whole mantissa can be scaled exactly, past where a double could not be trusted.
  const std::size_t mark = text.find_first_of("eE");
  const auto mantissa = read_whole<std::uint64_t>(text.substr(0, mark));
  const auto scale = read_power(fmt::format("10^{}", text.substr(mark + 1)), 2);
  if (std::uint64_t count = 0;
      mantissa && scale && !__builtin_mul_overflow(*mantissa, *scale, &count))
    return count;
  const double real = read_whole<double>(text).value_or(-1);
  if (real < 0 || real > 0x1p53 || real != std::floor(real)) return std::nullopt;
  return std::uint64_t(real);
}

}  // namespace

std::uint64_t parse_count(std::string_view text, std::string_view what) {
  if (const auto count = read_count(text)) return *count;
  fail("{} is '{}'; give a whole number from 0 to 2^64 - 1, as 1000000, 1,000,000, 1e6 or 2^20",
       what, text);
}

double parse_real(std::string_view text, std::string_view what) {
  if (const auto real = read_whole<double>(text); real && std::isfinite(*real)) return *real;
  fail("{} is '{}'; give a number, as 0.01 or 1e-2", what, text);
}

void add_key_value(KeyValues& values, std::string_view pair, std::string_view what) {
  const std::size_t equals = pair.find('=');
  if (equals == 0 || equals == std::string_view::npos) {
    fail("{} takes key=value, not '{}'", what, pair);
  }
  const std::string key(pair.substr(0, equals));
  if (!values.emplace(key, pair.substr(equals + 1)).second) {
    fail("{} has '{}' twice; give it once", what, key);
  }
}

std::optional<std::string> Options::text(const std::string& key) {
  if (std::ranges::find(asked_, key) == asked_.end()) asked_.push_back(key);
  const auto found = values_.find(key);
  return found == values_.end() ? std::nullopt : std::optional(found->second);
}

std::uint64_t Options::count(const std::string& key, std::uint64_t fallback) {
  const auto given = text(key);
  const std::uint64_t value = given ? parse_count(*given, key) : fallback;
  values_[key] = fmt::to_string(value);
  return value;
}

double Options::real(const std::string& key, double fallback) {
  const auto given = text(key);
  const double value = given ? parse_real(*given, key) : fallback;
  values_[key] = fmt::to_string(value);
  return value;
}

void Options::reject_unasked(std::string_view owner) const {
  for (const auto& [key, value] : values_) {
    if (std::ranges::find(asked_, key) == asked_.end()) {
      fail("'{}' does not apply to {}, which takes: {}", key, owner, fmt::join(asked_, ", "));
    }
  }
}

}  // namespace bitassay
