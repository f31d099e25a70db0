#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "bitassay/battery.h"

// What the batteries share that are decided by their standard's own rule.
namespace bitassay::common {

bool is_chosen(std::span<const std::string> tests, std::string_view name);

// Sets both forms of its p-value.
void set_log_p(Evidence& row, double log_p);

// The least of the rows' p-values, allowing for `looks` of them.
double least_p_value(std::span<const Evidence> rows, double looks);

void add_remark(BatteryResult& battery, const std::string& remark);

// Says so, if fewer than all its tests were chosen.
void remark_on_choice(BatteryResult& battery, std::size_t tests_in_all);

// "and X needs N: give M more", for StreamTest::shortage().
std::string describe_need(std::string_view who, std::uint64_t needed, std::uint64_t available);

// "8,000 more bits (1,000 bytes)".
std::string describe_more(std::uint64_t bits);

}  // namespace bitassay::common
