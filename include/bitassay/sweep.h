#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "bitassay/catalog.h"
#include "bitassay/result.h"
#include "bitassay/series.h"

namespace bitassay {

inline constexpr std::size_t kMaxCheckpoints = 10'000;
// A longer sweep keeps its results' rows packed, and Sweep::whole_result() gives them.
inline constexpr std::size_t kMaxUnpackedCheckpoints = 500;

struct Checkpoint {
  std::string name;
  std::string content = {};  // Its SHA-256.
  std::optional<std::uint64_t> iteration = std::nullopt;
  std::optional<std::size_t> result = std::nullopt;  // Its place in the sweep's results.
  std::string error = {};                            // Why it has none,
  bool unfinished = false;                           // or else it was still being written.
  bool screened = false;                             // Its run was stopped early.
  bool regressed = false;
  std::vector<std::string> broken = {};  // The tests that regressed.
  bool deleted = false;                  // It is known only from the history.
  bool alarms = false;                   // Its regression is among those that fail the sweep.
  std::function<std::vector<Row>()> packed_rows = nullptr;
};

// Which regressions fail a sweep. docs/sweep.md has the rule.
struct Gate {
  std::string baseline = {};  // Default: the last checkpoint that passed.
  bool any = false;           // Every regression counts, and not only a newest checkpoint's.
};

struct SweepSettings {
  std::vector<std::string> patterns;
  KeyValues options = {};  // For each source, as `window` or `seed`.
  Settings settings = {};  // Its shard takes a share of the checkpoints.
  std::string history = {};
  Gate gate = {};
  bool screen = false;
  // After each checkpoint, with the number that have been tested and not found in the history.
  std::function<void(std::size_t done, std::size_t in_all, std::size_t tested)> on_checkpoint =
      nullptr;
  // Either of the next two gives a checkpoint's bits, which may then be any file or folder.
  std::string command = {};  // For a shell, with {} for the path and any {seed} for the seed.
  // Its source is destroyed before the next call. An Error is that checkpoint's alone.
  std::function<std::unique_ptr<Source>(const std::string& path, const KeyValues& options)> open =
      nullptr;
  // What else their bits depend on. If it changes, stored results are not reused.
  std::string version = {};
  std::vector<std::string> depends_on = {};  // Files or folders.
};

struct Sweep {
  std::string settings_key;
  Gate gate;
  std::optional<Shard> shard;
  std::string listing;  // A hash of the names in all shards.
  std::vector<Checkpoint> checkpoints;
  std::vector<Result> results;
  std::optional<Result> baseline;
  std::vector<Series> losses;
  std::vector<std::string> notes;

  bool passed = false;
  std::string summary;
  std::optional<std::size_t> first_bad;  // Places among the checkpoints.
  std::optional<std::size_t> first_passing;
  std::optional<std::size_t> last_passing;
  std::optional<std::size_t> best;
  std::vector<Result> confirmations;      // The best, on fresh seeds.
  std::optional<std::size_t> closest;     // The nearest to random, while none passes.
  std::shared_ptr<const Result> control;  // The run of the models' input.

  // For a checkpoint that has a result.
  [[nodiscard]] Result whole_result(const Checkpoint& checkpoint) const;

  [[nodiscard]] std::size_t errors() const {
    return std::ranges::count_if(checkpoints,
                                 [](const Checkpoint& one) { return !one.error.empty(); });
  }
};

Sweep sweep(const SweepSettings& settings, const Catalog& catalog = Catalog::built_in());

// Runs the tests as on a checkpoint, and adds the result to the history at `path`. Without a `name`
// it is numbered.
Result run_into_history(Source& source, const std::string& path, const std::string& name,
                        const Settings& settings = {},
                        const Catalog& catalog = Catalog::built_in());

// Judges the runs that `settings.history` holds as a sweep, and tests nothing. It takes those whose
// names match any patterns, and whose settings are those of the latest among them.
Sweep sweep_history(const SweepSettings& settings);

// The whole sweep from all its shards. It uses the history and the threads of `settings`.
Sweep merge(std::vector<Sweep> shards, const SweepSettings& settings = {},
            const Catalog& catalog = Catalog::built_in());

std::string to_json(const Sweep& sweep);

}  // namespace bitassay
