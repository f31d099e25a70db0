#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bitassay/catalog.h"
#include "bitassay/lot.h"
#include "bitassay/result.h"

namespace bitassay {

inline constexpr std::size_t kMaxCompared = 10'000;
// Up to this many sources are cut to one size, timed, and shown side by side.
inline constexpr std::size_t kMaxSideBySide = 8;
// Up to this many results are kept whole: every source's, or in a larger lot the first that fail.
inline constexpr std::size_t kMaxKeptResults = 64;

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
  // Empty for results that were run apart, of which each has its own verdict.
  std::optional<Lot> lot = std::nullopt;

  [[nodiscard]] bool passed() const;
};

// A source that is not open yet.
struct LazySource {
  std::function<std::unique_ptr<Source>()> open;
  // It may be opened more than once, and opened and read while others are. Otherwise it is opened
  // once, and past kMaxSideBySide sources only after the one before it has been destroyed.
  bool is_reusable = false;
};

LazySource lazy_source(SourceSpec spec, const Catalog& catalog = Catalog::built_in());

// The same settings on each source, at one false-alarm rate for them all, and the pair checks. With
// `related` all are related on purpose, and no pair is checked.
Comparison compare(const std::vector<LazySource>& sources, Settings settings = {},
                   const Catalog& catalog = Catalog::built_in(), bool related = false);
Comparison compare(const std::vector<SourceSpec>& sources, Settings settings = {},
                   const Catalog& catalog = Catalog::built_in(), bool related = false);
Comparison compare(std::vector<std::unique_ptr<Source>> sources, Settings settings = {},
                   const Catalog& catalog = Catalog::built_in(), bool related = false);

// Over all sources and seeds. Every run's result is kept.
inline constexpr std::size_t kMaxSeededRuns = 1'000;

struct SeededSource {
  std::function<LazySource(std::uint64_t seed)> with_seed;
  bool takes_seed = true;  // Otherwise it is run once.
};

// A generator takes each seed, and so does a command with {seed} in it. A file takes none.
SeededSource seeded_source(SourceSpec spec, const Catalog& catalog = Catalog::built_in());

// Each source on each seed, with the result that run() would give. The false-alarm rate is also
// that of the whole comparison, whose Lot::groups say on how many seeds each source passes.
Comparison compare_seeds(const std::vector<SeededSource>& sources,
                         std::span<const std::uint64_t> seeds, const Settings& settings = {},
                         const Catalog& catalog = Catalog::built_in(), bool related = false);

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
