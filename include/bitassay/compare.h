#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "bitassay/catalog.h"
#include "bitassay/result.h"

namespace bitassay {

inline constexpr std::size_t kMaxCompared = 64;

// On one thread.
struct Throughput {
  std::string source;
  double preparation_seconds = 0;  // From opening it to its first bits.
  double bits_per_second = 0;      // From then on.
};

Throughput measure_throughput(const SourceSpec& generator, double seconds = 0.2,
                              const Catalog& catalog = Catalog::built_in());

struct Comparison {
  std::vector<Result> results;
  std::vector<Throughput> throughputs = {};  // Of the sources that are generators.
};

// The same settings on each source. By default each gets as many sequences as the shortest holds.
Comparison compare(std::vector<std::unique_ptr<Source>> sources, Settings settings = {},
                   const Catalog& catalog = Catalog::built_in());

// In this row, one source is further from the ideal than another by more than chance.
struct Difference {
  std::size_t better = 0;  // Places among the results.
  std::size_t worse = 0;
  std::string test;
  std::string label;
  std::string evidence;
  double p_value = 0;  // Allowing for all rows and all pairs.
};

// Strongest first. Equally good sources give any at most `false_alarm_rate` of the time.
std::vector<Difference> find_differences(std::span<const Result> results, double false_alarm_rate);

// Whether their rows were counted in the same way, so that they can be set against each other.
bool are_comparable(const Result& a, const Result& b);

std::string to_json(const Comparison& comparison);

}  // namespace bitassay
