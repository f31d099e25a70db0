#include "bitassay/result.h"

#include <algorithm>

#include "bitassay/battery.h"
#include "bitassay/compare.h"
#include "bitassay/sweep.h"
#include "core/base/text.h"

namespace bitassay {

bool BatteryResult::has_test(std::string_view test) const {
  return std::ranges::find(tests, test) != tests.end();
}

std::string BatteryResult::key_of(const Evidence& row) const {
  return has_test(row.test) ? row.test : id + "/" + row.test;
}

std::span<const Row> Result::sequence_rows() const {
  return {rows.begin(), std::ranges::find(rows, true, &Row::extended)};
}

std::span<const Row> Result::extended_rows() const {
  return std::span(rows).subspan(sequence_rows().size());
}

const BatteryResult* Result::battery(std::string_view id) const {
  const auto found = std::ranges::find(batteries, id, &BatteryResult::id);
  return found == batteries.end() ? nullptr : &*found;
}

std::span<const Row> Result::rows_of(const BatteryResult& battery) const {
  const auto is_its = [&](const Row& row) { return battery.has_test(row.test); };
  const std::span<const Row> all = sequence_rows();
  const auto first = std::ranges::find_if(all, is_its);
  return {first, std::find_if_not(first, all.end(), is_its)};
}

Result Sweep::whole_result(const Checkpoint& checkpoint) const {
  Result result = results.at(checkpoint.result.value());
  if (checkpoint.packed_rows)
    result.rows.insert_range(result.rows.begin(), checkpoint.packed_rows());
  return result;
}

bool Comparison::passed() const {
  if (lot) return lot->passed();
  return std::ranges::all_of(results, [](const Result& result) { return result.verdict.passed; });
}

std::string StreamTest::shortage(std::uint64_t /*available*/) const {
  return "and " + with_commas(feed().extent.least) +
         " were asked for; lower --sequences or --bits, or leave them out";
}

}  // namespace bitassay
