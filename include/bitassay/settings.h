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

// Which p-values the rows show.
enum class Method { kNist, kCorrected };

// What decides pass or fail: the stated false-alarm rate, or any row that NIST's rule marks.
enum class Rule { kCalibrated, kNist };

struct Progress {
  std::uint64_t bits_done = 0;
  std::optional<std::uint64_t> bits_in_all;
};

struct Settings {
  std::optional<std::uint64_t> bits = std::nullopt;  // Default: kDefaultBits, or a shorter file.
  std::optional<std::uint64_t> sequences = std::nullopt;  // Or kAllSequences. Default: see Supply.
  std::vector<std::string> tests = {};                    // Tests or batteries. Default: all.
  std::map<std::string, std::uint64_t> parameters = {};   // As {"Serial.m", 12}.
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
};

}  // namespace bitassay
