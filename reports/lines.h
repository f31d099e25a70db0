#pragma once

#include <string>
#include <vector>

#include "bitassay/result.h"
#include "tone.h"

namespace bitassay::reports {

// A line of a table: one row, all rows of a test that has more than two, or a skipped test.
struct Line {
  std::string name;
  std::size_t rows = 0;
  std::uint64_t total = 0;  // Over its rows, as are the next.
  Summary summary = {};
  std::string figure = {};  // The pass rate, or with one sequence the least p-value.
  std::string uniformity = {};
  std::string judgement = {};
  Tone tone = Tone::kPlain;
};

std::vector<Line> lines_of(const Result& result, bool extended, bool every_row = false);
// With a line for each test, of both batteries.
std::vector<Line> tests_of(const Result& result);

Tone tone_of(const Row& row, const Settings& settings);

inline constexpr const char* kJoiningRule =
    "A test with more than two rows is one line: its pass rate is over all its rows, its "
    "uniformity counts the rows whose p-values are uniform, and its judgement is its worst row's. "
    "Marked is NIST's per-row rule, which chance alone often meets; only Fail counts in the "
    "verdict.";

}  // namespace bitassay::reports
