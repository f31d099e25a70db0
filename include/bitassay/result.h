#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "bitassay/series.h"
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

// What a row keeps of its sequences. Tallies merge to the same total in any order.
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

// NIST's per-row rule: whether a row's pass rate or uniformity is outside the standard's limits.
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
  // A copy of a BatteryResult's row, which result files list here too. Such rows come last.
  bool extended = false;
  std::string evidence = {};
};

// NIST's rule has no say in a copied row, which is marked when it has failed.
Mark mark(const Row& row, const Settings& settings);

struct PooledSum {
  std::string test;
  std::string name;
  std::uint64_t count = 0;
  std::uint64_t trials = 0;
};

// Only in stored results from before the health checks: a sample of the input's 16-byte blocks.
struct Replay {
  std::uint64_t windows = 0;
  std::uint64_t sampled = 0;
  std::uint64_t repeated = 0;       // Sampled blocks that occur more than once.
  std::uint64_t repeats = 0;        // Their occurrences after the first.
  std::uint64_t first_offset = 0;   // In bytes: where the earliest repeat's original is,
  std::uint64_t repeat_offset = 0;  // and where it comes again.
};

struct Finding {
  std::string test;  // As --tests names it.
  std::string label;
  std::string symptom;   // What is wrong, in the user's terms.
  std::string evidence;  // The counts behind that.
  double p_value = 0;    // Adjusted for the number of rows in the run.
  std::optional<std::uint64_t> bit_offset = std::nullopt;  // Where the fault is, if it has a place.
};

struct Verdict {
  bool passed = false;
  double p_value = 1;
  double false_alarm_rate = 0;
  bool approximate = false;  // The rate is not calibrated for these settings.
  int score = 0;             // The first battery's tests with no marked row,
  int of = 0;                // of those that applied.
  int marked_rows = 0;
  double marks_by_chance = 0;     // The mean, if p-values were exactly uniform.
  std::vector<Finding> findings;  // Strongest first.
};

struct Skipped {
  std::string test;
  std::string reason;
};

// Bits of the input, from `begin` up to but not including `end`.
struct Stretch {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  [[nodiscard]] std::uint64_t size() const { return end - begin; }
};

// A number or a list for the result file. NaN is written as null.
using Datum = std::variant<std::int64_t, double, std::vector<std::int64_t>, std::vector<double>,
                           std::vector<std::vector<std::int64_t>>>;

// A row of a battery that reads the input as a stream.
struct Evidence {
  std::string test;
  std::string label = {};
  double p_value = 1;        // It may be conservative: too large, but never too small.
  double log_p = 0;          // Its ln, if known, to order those that underflow.
  std::string symptom = {};  // What it means if the row fails, in the user's terms.
  std::string counts = {};   // What was seen, in words. Under a rule, beside its threshold.
  std::optional<Stretch> place = std::nullopt;
  int lean = 0;  // On which side of the ideal it fell.
  // The verdict sets it, unless the battery has its own rule or gives only figures.
  std::optional<bool> passed = std::nullopt;
  std::vector<std::pair<std::string, Datum>> data = {};
  int revision = 1;  // Raised when a version computes the test's figures differently.
};

struct Plot {
  std::string name;  // Of its file.
  std::string caption;
  std::string x_label;
  std::string y_label;
  Series points = {};
  std::vector<double> guides = {};  // Levels of y that show what chance gives.
  bool logarithmic_x = false;
  bool logarithmic_y = false;
  // If each point has a range that chance gives, the points are dots on a band.
  std::vector<double> low = {};
  std::vector<double> high = {};
  std::vector<std::string> names = {};  // Of the points, in place of their x.
  // For a heat map, in place of points: rows of deviations from chance, in tenths of a standard
  // deviation. `names` has those of the first and last column, and then of the first and last row.
  std::vector<std::vector<int>> grid = {};
};

enum class Decision {
  kSharedRate,  // By p-values, on a share of the false-alarm rate.
  kOwnRule,     // By its standard's rule.
  kFigures,     // Not at all.
};

struct BatteryResult {
  std::string id;
  std::string title;
  Decision decision = Decision::kSharedRate;
  bool is_tallied = false;  // Its rows are those of Result::rows that belong to its tests.
  bool takes_span = false;  // It read Result::span, and Result::rows has copies of its rows.
  double share = 0;  // Of the sequences' false-alarm rate, if it accompanies them. Otherwise 0.
  std::vector<std::string> tests = {};  // Those chosen, as --tests names them.

  std::uint64_t bits = 0;  // In each sequence. A stream is one sequence.
  std::uint64_t sequences = 0;
  std::string sha256 = {};  // Of the bits that it read. Empty if it is tallied.

  std::optional<bool> passed = std::nullopt;  // Empty for figures, and where nothing applied.
  double p_value = 1;                         // Allowing for all that the run looked at.
  double rule_rate = 0;                       // How often its own rule fails a perfect source.
  bool approximate = false;  // Its rate is neither proven nor measured for these settings.
  std::string remark = {};   // A few words to go with a pass, or any outcome of a rule.
  std::vector<Evidence> rows = {};
  std::vector<Plot> plots = {};
  std::string rule = {};      // What decided it, as "its own rule", if that is its decision.
  bool has_samples = false;   // It cut its input into sequences of its own.
  bool reads_values = false;  // It judged the values behind the bits that it read.

  // Beside other batteries, what it reads past them does not count among the bits tested.
  [[nodiscard]] bool may_read_on() const { return share > 0 || reads_values; }
  [[nodiscard]] bool has_test(std::string_view test) const;
  // The name under which `tests` and the findings know this row's test.
  [[nodiscard]] std::string key_of(const Evidence& row) const;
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
  std::string replay_sample = {};  // As Result::replay.
  std::string command_tag = {};    // Tells most commands apart, and is too short to give one away.
};

inline constexpr std::size_t kPictureSide = 128;

struct Result {
  std::string version;
  std::string time;  // UTC, ISO 8601.
  std::string platform;

  SourceInfo source;
  std::vector<FileDigest> files;
  std::vector<FileDigest> plugins;
  // Of the bits tested, packed and padded with zeros. A battery that accompanies them may read on.
  std::string sha256;
  std::optional<std::uint64_t> bits_left_over;  // Unknown unless the source came to its end.

  Settings settings;  // As asked for. The next three are what was used.
  std::uint64_t bits = 0;
  std::uint64_t sequences = 0;
  std::map<std::string, int> parameters;

  std::vector<Row> rows;
  std::vector<PooledSum> sums;
  std::vector<BatteryResult> batteries;  // Those that are tallied come first.
  bool lists_batteries = true;           // False if its file did not, and they were inferred.
  std::optional<Replay> replay;
  Verdict verdict;
  std::vector<Skipped> skipped;
  std::vector<std::string> notes;

  std::optional<std::uint64_t> span;  // The bits that Settings::span came to.
  std::vector<std::uint8_t> picture;  // The first kPictureSide^2 bits, with Settings::picture.
  std::optional<ShardState> shard;
  std::vector<Part> parts;                // Of a merged result, which has no `sha256` of its own.
  std::shared_ptr<const Result> control;  // The run of a model's input: see add_control().
  std::optional<double> distance;         // From random, for a checkpoint: docs/sweep.md.
  std::optional<std::uint64_t> hashed_bits;  // Set if the hashes cover only so many of the first.

  [[nodiscard]] std::span<const Row> sequence_rows() const;
  [[nodiscard]] std::span<const Row> extended_rows() const;
  // Null if it did not run.
  [[nodiscard]] const BatteryResult* battery(std::string_view id) const;
  // The tallied rows of one of its batteries.
  [[nodiscard]] std::span<const Row> rows_of(const BatteryResult& battery) const;
};

}  // namespace bitassay
