#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bitassay/catalog.h"
#include "bitassay/result.h"

// Many seeds or streams of one generator, tested against each other: docs/streams.md.
namespace bitassay {

inline constexpr std::size_t kMaxStreams = 1'000'000;
inline constexpr std::uint64_t kDefaultStreamsSpan = std::uint64_t{1} << 29;

// One generator's streams, by seed.
struct StreamFamily {
  std::string name;
  std::function<std::unique_ptr<Source>(std::uint64_t seed)> open;
  std::vector<std::uint64_t> seeds = {};  // Default: 1 to 1,000.
  bool is_concurrent = false;             // Several threads may open and read them at once.
  std::size_t most_open = 1;  // How many may stay open at once, for a span past 256 MiB.

  // For rows, which are opened once each and in order.
  bool are_rows = false;
  bool has_row_numbers = false;                              // `seeds` only counts them, from 0.
  std::function<std::vector<FileDigest>()> files = nullptr;  // Asked for after the last.
  std::optional<SourceSpec> spec = std::nullopt;
};

// A generator, which takes each seed; any source with {seed} in it; or else an array file's rows.
StreamFamily stream_family(SourceSpec spec, std::vector<std::uint64_t> seeds = {},
                           const Catalog& catalog = Catalog::built_in());

// A row has `values->type.row_length` values. Without that, the seeds share `values->info.size`
// evenly. The options are `window` and `bit-order`.
StreamFamily row_family(std::unique_ptr<ValueSource> values, std::vector<std::uint64_t> seeds = {},
                        KeyValues options = {});

struct StreamOptions {
  // Also tries the first seeds with each of so many low bits flipped. Otherwise no seed is used
  // but those given.
  std::uint64_t seed_bits = 0;
  // What is held of each stream, for the checks other than the battery. Default: its share of the
  // span.
  std::optional<std::uint64_t> bits_each = std::nullopt;
};

struct StreamFinding {
  std::string relation;              // One word, as "added" or "overlapping".
  std::vector<std::uint64_t> seeds;  // Two in which it shows, if it can name any.
  std::string evidence;              // A sentence, without its full stop.
  double p_value = 0;                // Allowing for all that its check looked at.
};

struct StreamCheck {
  std::string id;
  std::string title;
  std::string remark = {};                    // What it covered, or why it could not run.
  std::optional<bool> passed = std::nullopt;  // Empty if it could not run.
  double p_value = 1;                         // Not allowing for the other checks.
  std::vector<StreamFinding> findings = {};
  std::uint64_t more_findings = 0;  // Those that are not listed.
};

struct StreamStudy {
  SourceInfo source;
  std::vector<FileDigest> files;
  std::vector<std::uint64_t> seeds;
  bool has_row_numbers = false;
  Settings settings;  // As asked for. Its false-alarm rate is that of all the checks together.
  std::uint64_t seed_bits = 0;
  std::uint64_t bits_each = 0;
  std::string sha256;  // Of those bits of each stream in turn, each padded to a byte with zeros.

  double check_rate = 0;     // A check fails with a p-value at or below this.
  bool approximate = false;  // The battery's rate is not calibrated.
  std::vector<StreamCheck> checks;
  std::vector<Result> results;  // That of the interleaved streams, if there was enough of them.
  std::vector<std::string> notes;

  std::string version;
  std::string time;
  std::string platform;
  std::vector<FileDigest> plugins;

  [[nodiscard]] bool passed() const {
    return std::ranges::none_of(checks, [](const StreamCheck& one) { return one.passed == false; });
  }
};

// Settings::span is the bits of all streams together. Settings::tests run on them interleaved, and
// by default are the extended battery. Throws Error if it cannot judge.
StreamStudy test_streams(StreamFamily family, const Settings& settings = {},
                         const StreamOptions& options = {},
                         const Catalog& catalog = Catalog::built_in());

std::string to_table(const StreamStudy& study);
std::string to_json(const StreamStudy& study);

}  // namespace bitassay
