#include "core/settings/size.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cmath>

#include "bitassay/settings.h"
#include "core/base/fail.h"

namespace bitassay {
namespace {

constexpr std::array kBinaryUnits{"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
constexpr std::array kDecimalUnits{"B", "kB", "MB", "GB", "TB", "PB"};

// 0 for an unknown unit, and for one such as Gb or Gib that could as well mean bits.
double bytes_in_unit(const std::string& unit) {
  if (unit == "b" || (unit.back() == 'b' && std::isupper(unit.front()) != 0)) return 0;
  for (std::size_t i = 0; i < kBinaryUnits.size(); ++i) {
    if (boost::iequals(unit, kBinaryUnits[i])) return std::pow(1024, i);
    if (boost::iequals(unit, kDecimalUnits[i])) return std::pow(1000, i);
  }
  return 0;
}

}  // namespace

std::uint64_t parse_size(std::string_view text, std::string_view what) {
  const std::size_t digits = text.find_last_of("0123456789") + 1;
  const std::string unit = boost::trim_copy(std::string(text.substr(digits)));
  if (unit.empty() || boost::istarts_with(text, "0x")) return parse_count(text, what);
  const double scale = 8 * bytes_in_unit(unit);
  if (digits == 0 || scale == 0) {
    fail("{} is '{}'; give a size with its unit, as 256MiB, 10GB or 1TiB, or a number of bits",
         what, text);
  }
  const std::string_view number = text.substr(0, digits);
  const double bits =
      scale * (number.contains('.') ? parse_real(number, what) : double(parse_count(number, what)));
  if (!(bits >= 0 && bits <= double(kMaxSpan))) fail("{} is '{}'; give 1B to 512PiB", what, text);
  return std::llround(bits);
}

std::string describe_size(std::uint64_t bits) {
  double size = double(bits) / 8;
  std::size_t unit = 0;
  for (; size >= 1024 && unit + 1 < kBinaryUnits.size(); ++unit) size /= 1024;
  return fmt::format("{:.4g} {}", size, kBinaryUnits[unit]);
}

}  // namespace bitassay
