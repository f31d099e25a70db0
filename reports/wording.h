#pragma once

#include <string>
#include <vector>

#include "bitassay/result.h"

// The sentences that every report for people shares.
namespace bitassay::reports {

// Starts with PASS or FAIL.
std::string headline(const Result& result);

// What else a reader needs to weigh the verdict.
std::vector<std::string> caveats(const Result& result);

std::string describe_sizes(const Result& result);

// "Serial 2", "RandomExcursions x=-4".
std::string row_name(const std::string& test, const std::string& label);

}  // namespace bitassay::reports
