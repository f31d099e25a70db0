#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "bitassay/battery.h"

namespace bitassay::ais31 {

struct SuiteTest {
  const char* name;
  const char* summary;
  double rate;    // How often a perfect source fails it once,
  int times = 1;  // and how often a trial makes it.
};

struct Suite {
  const char* id;
  const char* title;
  std::span<const SuiteTest> tests;

  // Its entry in the catalog. The caller sets `start`.
  [[nodiscard]] Battery entry() const;
};

// The repeat rule. A trial with no failed test passes, and one with two fails. After exactly one,
// the suite is run again on new bits, and must then have none.
class Trials {
 public:
  Trials(const Suite& suite, const Assignment& job);

  [[nodiscard]] const char* title() const { return suite_.title; }
  // From `least` bits up to `most`, or to what was set for this battery alone.
  [[nodiscard]] Extent extent(std::uint64_t least, std::uint64_t most) const;

  // Adds one test's row to the current trial. The row's data must hold the list "failed".
  void add(const char* test, Evidence row);
  // Returns whether a repeat is due.
  bool end_trial();
  // Fails the suite, for a source that cannot finish a trial however long it is read.
  void give_up(const char* test, Evidence row);

  // `missing` says how much more input is needed, in case the input ended during a trial.
  void judge(BatteryResult& battery, const Result& run, const std::string& missing);

 private:
  [[nodiscard]] double rule_rate() const;

  const Suite& suite_;
  std::vector<std::string> chosen_;
  std::optional<std::uint64_t> limit_;
  std::vector<Evidence> rows_;
  int trial_ = 1;
  std::uint64_t failures_ = 0;  // In all trials.
  std::optional<bool> passed_;
};

// Runs a suite whose trials all take `bits`. `run_trial` adds each test's row.
std::unique_ptr<StreamTest> in_fixed_trials(const Suite& suite, const Assignment& job,
                                            std::uint64_t bits,
                                            std::function<void(const Block&, Trials&)> run_trial);

// `size` bits from `offset` in the input. They lie in the block, or in its lookbehind.
BitVector bits_at(const Block& block, std::uint64_t offset, std::uint64_t size);

}  // namespace bitassay::ais31
