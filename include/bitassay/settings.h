#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bitassay/options.h"

namespace bitassay {

inline constexpr std::uint64_t kDefaultBits = 1'048'576;
inline constexpr std::uint64_t kDefaultSequences = 1'000;
inline constexpr std::uint64_t kAllSequences = std::numeric_limits<std::uint64_t>::max();
inline constexpr std::uint64_t kMaxBits = 4'000'000'000;
inline constexpr std::uint64_t kMaxSequences = 1'000'000'000;
inline constexpr std::uint64_t kMaxKeptPValues = 20'000'000;
inline constexpr unsigned kMaxThreads = 1'024;
inline constexpr std::uint64_t kDefaultSpan = std::uint64_t{1} << 31;
inline constexpr std::uint64_t kMaxSpan = std::uint64_t{1} << 62;
inline constexpr std::uint64_t kWholeSpan = std::numeric_limits<std::uint64_t>::max();
inline constexpr std::uint64_t kMaxShards = 10'000;

// Which p-values the rows show.
enum class Method { kNist, kCorrected };

// What decides pass or fail: the stated false-alarm rate, or any row that NIST's rule marks.
enum class Rule { kCalibrated, kNist };

struct Progress {
  std::uint64_t bits_done = 0;
  std::optional<std::uint64_t> bits_in_all;
  std::string look = {};  // What a battery has just concluded from these bits, if it has.
};

// Part `index`, from 0, of a job cut into `count`.
struct Shard {
  std::uint64_t index = 0;
  std::uint64_t count = 1;

  [[nodiscard]] std::uint64_t first_of(std::uint64_t items) const { return items * index / count; }
  [[nodiscard]] std::uint64_t end_of(std::uint64_t items) const {
    return items * (index + 1) / count;
  }
};

struct Settings {
  std::optional<std::uint64_t> bits = std::nullopt;  // Default: kDefaultBits, or a shorter file.
  std::optional<std::uint64_t> sequences = std::nullopt;  // Or kAllSequences. Default: see Supply.
  std::vector<std::string> tests = {};  // Tests or batteries. Default: sp800-22 and plugins.
  std::map<std::string, std::uint64_t> parameters = {};  // As {"Serial.m", 12}.
  double alpha = 0.01;
  Method method = Method::kNist;
  Rule rule = Rule::kCalibrated;
  double false_alarm_rate = 0.01;
  bool keep_p_values = false;
  KeyValues notes = {};        // Copied into the result.
  std::string save_bits = {};  // A path at which to keep the bits tested, packed.
  unsigned threads = 0;        // 0 for all cores. Results do not depend on it.
  // Called as work proceeds, by one thread at a time. What it throws ends the run.
  std::function<void(const Progress&)> on_progress = nullptr;
  // The bits for the extended battery, or kWholeSpan. Default: kDefaultSpan, or fewer if
  // `sequences` hold fewer; with `seconds`, kWholeSpan.
  std::optional<std::uint64_t> span = std::nullopt;
  std::optional<Shard> shard = std::nullopt;  // Tests only that range of the sequences.
  std::uint64_t hashed_parts = 0;  // Also hashes the bits that each of so many shards would test.
  bool health = true;              // The health checks run beside the whole of SP 800-22.
  // Keeps the first bits tested, for the report's image. Default: only a seeded generator's.
  std::optional<bool> picture = std::nullopt;
  bool show_command = false;  // Keeps an exec: command's arguments in the result.
  bool force = false;         // Lets save_bits replace a file.
  // Replaces the default number of sequences. Unlike `sequences`, it lets the health checks read
  // the rest of a file.
  std::optional<std::uint64_t> default_sequences = std::nullopt;
  // The rest is for the extended battery. It ends with its result so far after `seconds`, or when
  // `should_stop` returns true. That is asked between blocks, once no other battery is reading.
  std::optional<double> seconds = std::nullopt;
  std::function<bool()> should_stop = nullptr;
  bool keep_going = false;  // It reads on after a clear failure.
  bool hash_all = false;  // What it alone reads past kDefaultSpan is hashed too, as with save_bits.
  std::string resume = {};  // A path at which it keeps its counts, and goes on from any there.
  bool continues =
      false;  // The input goes on from where those counts end, and does not start again.
};

}  // namespace bitassay
