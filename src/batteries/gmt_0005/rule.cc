#include "batteries/gmt_0005/rule.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "batteries/common/own_rule.h"
#include "core/base/text.h"
#include "core/stats/distributions.h"
#include "core/stats/tally.h"
#include "core/stats/verdict.h"

namespace bitassay::gmt_0005 {
namespace {

constexpr double kAlpha = 0.01;
constexpr double kLeastUniformity = 0.0001;
constexpr double kChiSquareAtThat = 33.72;
constexpr double kDegrees = 9;

}  // namespace

std::uint64_t passes_needed(std::uint64_t samples) {
  const auto s = double(samples);
  // At 1,100 samples, say, the bound is a whole number, which rounding must not raise.
  return std::uint64_t(
      std::ceil((1 - kAlpha) * s - 3 * std::sqrt(kAlpha * (1 - kAlpha) * s) - 1e-7));
}

RowTally::RowTally(const TestEntry& test, RowSpec spec, Misfit misfit, bool keeps_values)
    : test_(&test),
      row_{test.name, std::move(spec)},
      misfit_(misfit),
      keeps_values_(keeps_values) {}

void RowTally::add(const PValue& p) {
  static const Settings kStandard{.alpha = kAlpha};
  stats::add(row_.tally, p, row_.tally.total, kStandard);
  const double q = q_value(*test_, p);
  ++bins_[std::min(int(q * 10), 9)];
  high_ += std::uint64_t(p.lean > 0);
  low_ += std::uint64_t(p.lean < 0);
  if (!keeps_values_) return;
  p_.push_back(p.standard);
  q_.push_back(q);
}

Evidence RowTally::judge(std::uint64_t sample_bits) const {
  const Tally& tally = row_.tally;
  const std::uint64_t passes = tally.nist.passed;
  const std::uint64_t needed = passes_needed(tally.total);
  const double uniformity = stats::pearson_p_value(bins_, std::vector(bins_.size(), 0.1));
  const bool is_uniform = uniformity >= kLeastUniformity;
  Evidence row{
      .test = row_.test,
      .label = row_.spec.label,
      .symptom = symptom(passes >= needed),
      .counts = fmt::format("{} of {}; needs {}. Uniformity {}; needs {}", with_commas(passes),
                            with_commas(tally.total), with_commas(needed),
                            uniformity < 1e-300 ? "< 1e-300"
                            : is_uniform        ? fmt::format("{:.6f}", uniformity)
                                                : fmt::format("{:.2e}", uniformity),
                            kLeastUniformity),
      .passed = passes >= needed && is_uniform,
      .data = {{"passes", std::int64_t(passes)},
               {"needed", std::int64_t(needed)},
               {"uniformity", uniformity},
               {"histogram", std::vector<std::int64_t>(bins_.begin(), bins_.end())}}};
  common::set_log_p(row, log_p());
  if (tally.below[0] > 0)
    row.place = {tally.worst_sequence * sample_bits, (tally.worst_sequence + 1) * sample_bits};
  if (keeps_values_) row.data.insert(row.data.end(), {{"p", p_}, {"q", q_}});
  return row;
}

// The corrected P values are judged as SP 800-22's are. Q adds only the statistic's sign, so that
// gets a binomial test of its own.
double RowTally::log_p() const {
  const double by_size = stats::log_p_of_tally(row_);
  if (!test_->is_normal) return by_size;
  const double by_sign = stats::log_binomial_tail(std::max(high_, low_), row_.tally.total,
                                                  0.5 + row_.spec.tolerance.grain);
  return std::numbers::ln2 + std::min(by_size, std::numbers::ln2 + by_sign);
}

std::string RowTally::symptom(bool has_enough) const {
  const Symptoms& symptoms = row_.spec.symptoms;
  if (has_enough && !test_->is_normal) {
    return bins_.back() > 2 * bins_.front()
               ? "too regular: the counts stay closer to the ideal than chance allows"
           : bins_.front() > 2 * bins_.back() ? symptoms.either
                                              : "the Q values are not uniform";
  }
  const std::uint64_t high = has_enough ? bins_.front() : row_.tally.leaning_high;
  const std::uint64_t low = has_enough ? bins_.back() : row_.tally.leaning_low;
  if (high > 2 * low) return symptoms.high;
  if (low > 2 * high) return symptoms.low;
  return has_enough ? "the Q values are not uniform" : symptoms.either;
}

double RowTally::rule_rate() const {
  const std::uint64_t samples = row_.tally.total;
  const double too_few = std::exp(
      stats::log_binomial_tail(samples - passes_needed(samples) + 1, samples, misfit_.rejections));
  // Patnaik's approximation to the noncentral chi-square.
  const double shift = misfit_.bins * double(samples);
  const double scale = (kDegrees + 2 * shift) / (kDegrees + shift);
  const double uneven =
      stats::chi_square_p_value(kChiSquareAtThat / scale, (kDegrees + shift) / scale);
  return 1 - (1 - too_few) * (1 - uneven);
}

}  // namespace bitassay::gmt_0005
