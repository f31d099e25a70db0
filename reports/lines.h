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
  std::uint64_t total = 0;  // Over its rows, as are the next. A stream counts once a row.
  Summary summary = {};
  std::string figure = {};  // The pass rate, or with one sequence the least p-value.
  std::string uniformity = {};
  std::string judgement = {};
  Tone tone = Tone::kPlain;
  std::uint64_t applied_to = 0;  // Its sequences, if they are not all of the run's.
  bool shows_p = false;          // Its figure is a p-value.
  std::string evidence = {};     // Of a stream's strongest row.
  bool shows_counts = false;     // Its figure is a row's counts beside their threshold, in words.
};

std::vector<Line> lines_of(const Result& result, const BatteryResult& battery,
                           bool every_row = false);
// The lines of all tallied batteries, without any that have no row.
std::vector<Line> tallied_lines(const Result& result);
// One line for each test, of all batteries.
std::vector<Line> tests_of(const Result& result);

Tone tone_of(const Row& row, const Result& result);
Tone tone_of(const Evidence& row, const BatteryResult& battery, const Result& result);

// The findings that fail a tallied battery but belong to no one row, such as a pooled sum's.
std::vector<const Finding*> findings_without_rows(const Result& result,
                                                  const BatteryResult& battery);

// "SP 800-22", or "Extended battery", to start a line.
std::string heading_of(const BatteryResult& battery);

inline constexpr const char* kJoiningRule =
    "A test with more than two rows is one line: its pass rate is over all its rows, its "
    "uniformity counts the rows whose p-values are uniform, and its judgement is its worst row's. "
    "Marked means that a row is outside NIST's limits, as often happens by chance; only Fail "
    "counts in the verdict.";

}  // namespace bitassay::reports
