#include "core/stats/tally.h"

#include <algorithm>
#include <tuple>

#include "core/base/fail.h"

namespace bitassay::stats {
namespace {

void add(Summary& summary, double p, double alpha) {
  summary.passed += std::uint64_t(p >= alpha);
  ++summary.histogram[std::min(int(p * 10), 9)];
  summary.least = std::min(summary.least, p);
}

void merge(Summary& summary, const Summary& other) {
  summary.passed += other.passed;
  for (std::size_t i = 0; i < summary.histogram.size(); ++i) {
    summary.histogram[i] += other.histogram[i];
  }
  summary.least = std::min(summary.least, other.least);
}

// NIST's program prints each p-value to six decimals, and reads that back as a float.
double as_printed(double p) {
  constexpr double kRounder = 0x1p52;  // Adding it rounds to a whole number, halves to even.
  return float((p * 1e6 + kRounder - kRounder) / 1e6);
}

void consider_worst(Tally& tally, double p, std::uint64_t sequence, int lean) {
  if (tally.total == 0 ||
      std::tie(p, sequence) < std::tie(tally.corrected.least, tally.worst_sequence)) {
    tally.worst_sequence = sequence;
    tally.worst_lean = lean;
  }
}

}  // namespace

void check_p_value(const PValue& p, const std::string& test) {
  for (const double value : {p.standard, p.corrected}) {
    if (!(value >= 0 && value <= 1))
      fail("{} gave the p-value {}; it must be in [0, 1], or left empty", test, value);
  }
}

void add(Tally& tally, const PValue& p, std::uint64_t sequence, const Settings& settings) {
  const int lean = int(p.lean > 0) - int(p.lean < 0);
  consider_worst(tally, p.corrected, sequence, lean);
  ++tally.total;
  add(tally.nist, p.standard, settings.alpha);
  add(tally.corrected, p.corrected, settings.alpha);
  add(tally.as_printed, as_printed(settings.method == Method::kNist ? p.standard : p.corrected),
      settings.alpha);
  for (std::size_t i = 0; i < kCuts.size(); ++i) {
    tally.below[i] += std::uint64_t(p.corrected < kCuts[i]);
  }
  const int lean_if_small = p.corrected < 0.1 ? lean : 0;
  tally.leaning_high += std::uint64_t(lean_if_small > 0);
  tally.leaning_low += std::uint64_t(lean_if_small < 0);
}

void merge(Tally& tally, const Tally& other) {
  if (other.total == 0) return;
  consider_worst(tally, other.corrected.least, other.worst_sequence, other.worst_lean);
  tally.total += other.total;
  merge(tally.nist, other.nist);
  merge(tally.corrected, other.corrected);
  merge(tally.as_printed, other.as_printed);
  for (std::size_t i = 0; i < kCuts.size(); ++i) tally.below[i] += other.below[i];
  tally.leaning_high += other.leaning_high;
  tally.leaning_low += other.leaning_low;
}

}  // namespace bitassay::stats
