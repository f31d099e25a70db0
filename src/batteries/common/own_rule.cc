#include "batteries/common/own_rule.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/bits/words.h"
#include "core/stats/distributions.h"

namespace bitassay::common {

bool is_chosen(std::span<const std::string> tests, std::string_view name) {
  return std::ranges::find(tests, name) != tests.end();
}

void set_log_p(Evidence& row, double log_p) {
  row.log_p = std::min(log_p, 0.0);
  row.p_value = std::exp(row.log_p);
}

double least_p_value(std::span<const Evidence> rows, double comparisons) {
  double least = 1;
  for (const Evidence& row : rows) least = std::min(least, row.p_value);
  return stats::bonferroni(comparisons, least);
}

void add_remark(BatteryResult& battery, const std::string& remark) {
  battery.remark += (battery.remark.empty() ? "" : "; ") + remark;
}

void remark_on_choice(BatteryResult& battery, std::size_t tests_in_all) {
  if (battery.tests.size() == tests_in_all) return;
  add_remark(battery, fmt::format("only {} of its {} tests", battery.tests.size(), tests_in_all));
}

std::string describe_need(std::string_view who, std::uint64_t needed, std::uint64_t available) {
  return fmt::format("and {} needs {}; give {}", who, with_commas(needed),
                     describe_more(needed - available));
}

std::string describe_more(std::uint64_t bits) {
  return fmt::format("{} ({})", count_of(bits, "more bit"), count_of(divide_up(bits, 8), "byte"));
}

}  // namespace bitassay::common
