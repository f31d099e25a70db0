#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "bitassay/result.h"

// The result file: docs/results.md.
namespace bitassay::reports {

using Json = nlohmann::ordered_json;

inline constexpr const char* kResultFormat = "bitassay-result/1";
inline constexpr const char* kComparisonFormat = "bitassay-comparison/1";

Json result_json(const Result& result);

// Of everything but the checksum itself. Spacing, key order and the spelling of numbers do not
// count.
std::string checksum(const Json& result);

// What it takes to run it again.
Settings settings_from(const Json& result);
SourceSpec spec_from(const Json& spec);

// A line for each member, and for each item of a list of objects.
std::string print(const Json& json);

}  // namespace bitassay::reports
