#include "commands/verify/differences.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace bitassay::audit {
namespace {

constexpr std::size_t kMostListed = 12;

std::string brief(const Json& json) {
  return json.is_array() ? fmt::format("a list of {}", json.size()) : json.dump().substr(0, 80);
}

}  // namespace

bool agree(double a, double b) {
  const double size = std::max(std::abs(a), std::abs(b));
  return std::abs(a - b) <= std::min(1e-9 * std::max(size, 1.0), 1e-6 * size) || size < 1e-300;
}

void Differences::add(const std::string& difference) {
  if (outcome.differing++ < kMostListed) outcome.differences.push_back(difference);
}

void Differences::add_part(const Verification& part, const std::string& prefix) {
  outcome.compared += part.compared;
  outcome.differing += part.differing;
  for (const std::string& difference : part.differences) {
    if (outcome.differences.size() < kMostListed)
      outcome.differences.push_back(prefix + difference);
  }
  for (const std::string& what : part.unchecked) {
    if (!std::ranges::contains(outcome.unchecked, what)) outcome.unchecked.push_back(what);
  }
}

void Differences::compare(const Json& saved, const Json& fresh, const std::string& place) {
  // Words may be put better in a later version, and files may move. The checksum covers both.
  static const std::set<std::string> kNotFigures{"symptom", "symptoms", "evidence", "reason",
                                                 "path",    "title",    "remark",   "caption",
                                                 "x_label", "y_label",  "rule"};
  if (saved.is_object() && fresh.is_object()) {
    for (const auto& [key, value] : fresh.items()) {
      if (kNotFigures.contains(key)) continue;
      compare(saved.contains(key) ? saved[key] : Json("nothing"), value,
              fmt::format("{}.{}", place, key));
    }
  } else if (saved.is_array() && fresh.is_array() && saved.size() == fresh.size()) {
    for (std::size_t i = 0; i < fresh.size(); ++i) {
      const std::string test =
          fresh[i].contains("test") ? " " + fresh[i]["test"].get<std::string>() : "";
      compare(saved[i], fresh[i], fmt::format("{}[{}{}]", place, i, test));
    }
  } else {
    ++outcome.compared;
    const bool are_reals = saved.is_number() && fresh.is_number_float();
    if (are_reals ? agree(saved, fresh) : saved == fresh) return;
    add(fmt::format("{}: the result says {}, but it is {}", place, brief(saved), brief(fresh)));
  }
}

}  // namespace bitassay::audit
