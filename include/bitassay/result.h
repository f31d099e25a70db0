#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bitassay/settings.h"
#include "bitassay/source.h"
#include "bitassay/test.h"

namespace bitassay {

// The verdict looks at how many corrected p-values fall below each of these.
inline constexpr std::array kCuts{1e-30, 1e-8, 1e-4, 1e-3, 0.01, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99};

// The standard's second level (section 4.2) for one kind of p-value.
struct Summary {
  std::uint64_t passed = 0;
  std::array<std::uint64_t, 10> histogram{};
  double least = 1;
  bool operator==(const Summary&) const = default;
};

// What a row keeps of its sequences. It adds up to the same in any order.
struct Tally {
  std::uint64_t total = 0;  // The sequences to which the row applied.
  Summary nist;
  Summary corrected;
  Summary as_printed;  // The method shown, rounded as NIST's program rounds before it counts.
  std::array<std::uint64_t, kCuts.size()> below{};
  std::uint64_t leaning_high = 0;  // Among corrected p-values under 0.1.
  std::uint64_t leaning_low = 0;
  std::uint64_t worst_sequence = 0;  // The first, from 0, with the least corrected p-value.
  int worst_lean = 0;
  bool operator==(const Tally&) const = default;

  [[nodiscard]] const Summary& of(Method method) const {
    return method == Method::kNist ? nist : corrected;
  }
};

// NIST's per-row rule.
struct Mark {
  std::optional<double> uniformity;  // From 55 sequences up.
  bool bad_proportion = false;
  bool bad_uniformity = false;
  [[nodiscard]] bool flagged() const { return bad_proportion || bad_uniformity; }
};

Mark mark(const Tally& tally, Method method, double alpha);

struct Row {
  std::string test;
  RowSpec spec;
  Tally tally = {};
  bool failed = false;                               // The verdict holds evidence against it.
  std::vector<std::optional<PValue>> p_values = {};  // One a sequence, with keep_p_values.
  bool extended = false;  // Of a test with its own span: it has one p-value, and comes last.
  std::string evidence = {};
};

// NIST's rule has no say in an extended row, which is marked when it has failed.
Mark mark(const Row& row, const Settings& settings);

struct PooledSum {
  std::string test;
  std::string name;
  std::uint64_t count = 0;
  std::uint64_t trials = 0;
};

// A sample of the input's distinct 16-byte windows, chosen by their content.
struct Replay {
  std::uint64_t windows = 0;
  std::uint64_t sampled = 0;
  std::uint64_t repeated = 0;       // Sampled windows that occur more than once.
  std::uint64_t repeats = 0;        // Their occurrences after the first.
  std::uint64_t first_offset = 0;   // In bytes: where the earliest repeat's original is,
  std::uint64_t repeat_offset = 0;  // and where it comes again.
};

struct Finding {
  std::string test;
  std::string label;
  std::string symptom;   // What is wrong, in the user's terms.
  std::string evidence;  // The counts behind that.
  double p_value = 0;    // Allowing for everything else that the run looked at.
  std::optional<std::uint64_t> bit_offset = std::nullopt;  // Of a sequence that fails on its own.
};

struct Verdict {
  bool passed = false;
  double p_value = 1;
  double false_alarm_rate = 0;
  bool approximate = false;  // The rate is not calibrated for these settings.
  int score = 0;             // Tests with no marked row,
  int of = 0;                // of those that applied.
  int marked_rows = 0;
  double marks_by_chance = 0;     // The mean, if p-values were exactly uniform.
  std::vector<Finding> findings;  // Strongest first.
};

struct Skipped {
  std::string test;
  std::string reason;
};

// A range of a run's sequences.
struct Part {
  std::uint64_t first = 0;
  std::uint64_t sequences = 0;
  std::string sha256;
};

// What merge() needs of a shard besides its tallies.
struct ShardState {
  std::uint64_t sequences_in_all = 0;
  std::string replay_sample;  // Packed.
};

inline constexpr std::size_t kPictureSide = 128;

struct Result {
  std::string version;
  std::string time;  // UTC, ISO 8601.
  std::string platform;

  SourceInfo source;
  std::vector<FileDigest> files;
  std::vector<FileDigest> plugins;
  std::string sha256;                           // Of the bits tested, packed and padded with zeros.
  std::optional<std::uint64_t> bits_left_over;  // Unknown unless the source came to its end.

  Settings settings;  // As asked for. The next three are what was used.
  std::uint64_t bits = 0;
  std::uint64_t sequences = 0;
  std::map<std::string, int> parameters;

  std::vector<Row> rows;
  std::vector<PooledSum> sums;
  std::optional<Replay> replay;  // Not looked for when tests are chosen by name.
  Verdict verdict;
  std::vector<Skipped> skipped;
  std::vector<std::string> notes;

  std::optional<std::uint64_t> span;  // The bits that the extended battery had.
  std::vector<std::uint8_t> picture;  // The first kPictureSide^2 bits.
  std::optional<ShardState> shard;
  std::vector<Part> parts;  // Of a merged result, which has no `sha256` of its own.

  [[nodiscard]] std::span<const Row> sequence_rows() const;
  [[nodiscard]] std::span<const Row> extended_rows() const;
};

}  // namespace bitassay
