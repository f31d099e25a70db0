#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "bitassay/battery.h"

// Helpers for the batteries that their standard's own rule decides. A few other batteries use them
// too.
namespace bitassay::common {

bool is_chosen(std::span<const std::string> tests, std::string_view name);

// Sets the row's p-value and its logarithm.
void set_log_p(Evidence& row, double log_p);

// The least of the rows' p-values, with Bonferroni's correction.
double least_p_value(std::span<const Evidence> rows, double comparisons);

void add_remark(BatteryResult& battery, const std::string& remark);

// Adds a remark if only some of the battery's tests were chosen.
void remark_on_choice(BatteryResult& battery, std::size_t tests_in_all);

// "and X needs N; give M more", for StreamTest::shortage().
std::string describe_need(std::string_view who, std::uint64_t needed, std::uint64_t available);

// "8,000 more bits (1,000 bytes)".
std::string describe_more(std::uint64_t bits);

}  // namespace bitassay::common
