#include "core/stats/findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.h"

namespace bitassay::stats {
namespace {

// Whether the statistics behind the small p-values are mostly high (1) or low (-1), by three to
// one.
int prevailing_lean(const Tally& tally) {
  return int(tally.leaning_high > 3 * tally.leaning_low) -
         int(tally.leaning_low > 3 * tally.leaning_high);
}

const std::string& symptom(const Symptoms& symptoms, int lean) {
  if (lean == 0) return symptoms.either;
  return lean > 0 ? symptoms.high : symptoms.low;
}

// A p-value that is 0 because the test's precondition failed has no lean.
std::uint64_t unmet_preconditions(const Row& row) {
  const Tally& tally = row.tally;
  static_assert(kCuts[5] == 0.1);
  return row.spec.symptoms.unmet.empty()
             ? 0
             : tally.below[5] - std::min(tally.below[5], tally.leaning_high + tally.leaning_low);
}

}  // namespace

Finding describe(const Row& row, std::size_t cut, bool too_many, std::uint64_t sequence_bits) {
  const Tally& tally = row.tally;
  Finding finding{.test = row.test, .label = row.spec.label, .symptom = {}, .evidence = {}};
  const std::uint64_t count = too_many ? tally.below[cut] : tally.total - tally.below[cut];
  finding.evidence =
      fmt::format("p {} {} in {} of {}, where chance gives {}", too_many ? "<" : ">=", kCuts[cut],
                  with_commas(count), count_of(tally.total, "sequence"),
                  describe_mean(double(tally.total) * (too_many ? kCuts[cut] : 1 - kCuts[cut])));
  if (!too_many) {
    finding.symptom = "too regular: the counts stay closer to the ideal than chance allows";
    return finding;
  }
  // When only a few sequences are at fault, the direction comes from the worst, as the rest are
  // noise.
  const bool few = kCuts[cut] <= 1e-8 && 2 * count < tally.total;
  finding.symptom = symptom(row.spec.symptoms, few ? tally.worst_lean : prevailing_lean(tally));
  if (2 * unmet_preconditions(row) > tally.below[std::min<std::size_t>(cut, 2)])
    finding.symptom = row.spec.symptoms.unmet;
  // The worst sequence is not named where chance alone gives p = 0, as it does in Runs.
  if ((tally.below[0] > 0 || kCuts[cut] <= 1e-8) && row.spec.tolerance.floor < 1e-6) {
    const std::uint64_t offset = tally.worst_sequence * sequence_bits;
    finding.bit_offset = offset;
    if (tally.total > 1) {
      finding.evidence += fmt::format("; worst in sequence {}, at bit offset {} (byte {})",
                                      with_commas(tally.worst_sequence + 1), with_commas(offset),
                                      with_commas(offset / 8));
    }
  }
  return finding;
}

Finding describe(const BatteryResult& battery, const Evidence& row) {
  return {.test = battery.key_of(row),
          .label = row.label,
          .symptom = row.symptom,
          .evidence = row.counts,
          .bit_offset = row.place ? std::optional(row.place->begin) : std::nullopt};
}

Finding describe(const PooledSum& sum, const Row& row) {
  // The sum is then off only because of what broke the precondition.
  const bool is_unmet = 2 * unmet_preconditions(row) > row.tally.total;
  return {.test = sum.test,
          .label = "all sequences",
          .symptom =
              is_unmet ? row.spec.symptoms.unmet : describe_share(sum.count, sum.trials, sum.name),
          .evidence = fmt::format("{} of {}{}", with_commas(sum.count), with_commas(sum.trials),
                                  is_unmet ? " " + sum.name : "")};
}

std::string describe_share(std::uint64_t count, std::uint64_t trials, std::string_view things) {
  const double excess = double(count) / double(trials) - 0.5;
  const double deviations = 2 * std::abs(excess) * std::sqrt(double(trials));
  const double places = 1 - std::floor(std::log10(std::abs(100 * excess)));
  return fmt::format("{:.{}f}% {}, {:.{}f} standard deviations {}", 100 * (excess + 0.5),
                     int(std::clamp(places, 2.0, 9.0)), things, deviations, deviations < 10 ? 1 : 0,
                     excess > 0 ? "high" : "low");
}

std::string describe_place(const Result& run, std::uint64_t bit_offset) {
  const std::vector<SourcePart>& parts = run.source.parts;
  if (run.source.supply != Supply::kFile || run.files.empty() || run.files.size() < parts.size())
    return "byte " + with_commas(bit_offset / 8);
  std::size_t index = 0;
  for (; index + 1 < parts.size() && bit_offset >= parts[index].size; ++index)
    bit_offset -= parts[index].size.value_or(0);
  const FileDigest& file = run.files[index];
  const bool is_packed = (parts.empty() ? run.source.size : parts[index].size) == 8 * file.size;
  return fmt::format("byte {} of {}{}", with_commas(bit_offset / 8),
                     is_packed ? "" : "the bits from ", file.path);
}

std::string describe_mean(double count) {
  if (count < 0.01) return "none";
  return count < 10 ? fmt::format("{:.2g}", count) : with_commas(std::llround(count));
}

}  // namespace bitassay::stats
