#include "core/stats/verdict.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/stats/bands.h"
#include "core/stats/distributions.h"
#include "core/stats/findings.h"
#include "core/stats/marks.h"
#include "core/stats/tally.h"

// A weighted union bound: every check has a fixed share of the false-alarm rate, and the shares
// add up to at most 1, so the rate holds however the checks depend on one another.
namespace bitassay::stats {
namespace {

constexpr double kRowsShare = 0.89;
constexpr double kFarCutShare = 0.01;
constexpr double kSumsShare = 0.099;
// The remaining thousandth is for a battery that accompanies SP 800-22, as the health checks do.

// A row's strongest evidence. `log_p` is ln of its p-value divided by its share.
struct RowEvidence {
  double log_p = 0;
  std::size_t cut = 0;
  bool too_many = true;
};

// Half of a row's share goes to "too many below 0.01", and the rest evenly to 16 other tails.
RowEvidence weigh(const Row& row, std::size_t rows) {
  const std::uint64_t total = row.tally.total;
  RowEvidence strongest;
  const auto consider = [&](std::uint64_t count, double chance, double share, std::size_t cut,
                            bool too_many) {
    if (double(count) <= double(total) * chance) return;  // A tail of a half is above any share.
    const double log_p = log_binomial_tail(count, total, chance) - std::log(share / double(rows));
    if (log_p < strongest.log_p) strongest = {log_p, cut, too_many};
  };
  for (std::size_t cut = 0; cut < kCuts.size(); ++cut) {
    const auto [low, high] = band(row.spec.tolerance, kCuts[cut]);
    const std::uint64_t below = row.tally.below[cut];
    const double share = kRowsShare / (kCuts[cut] == 0.01 ? 2 : 32);
    consider(below, high, cut == 0 ? kFarCutShare : share, cut, true);
    if (kCuts[cut] >= 0.01) consider(total - below, 1 - low, kRowsShare / 32, cut, false);
  }
  return strongest;
}

double weigh(const PooledSum& sum, std::size_t sums) {
  const std::uint64_t larger_side = std::max(sum.count, sum.trials - sum.count);
  return log_binomial_tail(larger_side, sum.trials, 0.5) + std::log(2 * double(sums) / kSumsShare);
}

double log_p_of(const Evidence& row, double comparisons) {
  return row.p_value == 0 && row.log_p < 0 ? row.log_p + std::log(comparisons)
                                           : std::log(row.p_value * comparisons);
}

// The false-alarm rate is split evenly: one part for all the tallied rows, and one for each other
// battery that shares the rate and has no fixed share of it.
int count_parts(const Result& result) {
  return int(!result.sequence_rows().empty()) +
         int(std::ranges::count_if(result.batteries, [](const BatteryResult& battery) {
           return battery.decision == Decision::kSharedRate && !battery.is_tallied &&
                  battery.share == 0;
         }));
}

class UnionBound {
 public:
  explicit UnionBound(Result& result)
      : result_(result), log_parts_(std::log(std::max(1, count_parts(result)))) {}

  void weigh_tallies() {
    const std::size_t rows = result_.sequence_rows().size();
    for (Row& row : std::span(result_.rows).first(rows)) {
      const auto [log_p, cut, too_many] = weigh(row, rows);
      row.failed = fails(log_p, owner_of(row.test));
      if (row.failed) report(describe(row, cut, too_many, result_.bits), log_p);
    }
    for (const PooledSum& sum : result_.sums) {
      const double log_p = weigh(sum, result_.sums.size());
      if (!fails(log_p, owner_of(sum.test))) continue;
      Row& row = *std::ranges::find(result_.rows, sum.test, &Row::test);
      report(describe(sum, row), log_p);
      row.failed = true;
    }
  }

  // The battery's share is split evenly among its tests, and a test's among its rows.
  void weigh_rows(BatteryResult& battery) {
    std::map<std::string_view, double> rows_in_test;
    for (const Evidence& row : battery.rows) ++rows_in_test[row.test];
    const double tests = double(rows_in_test.size()) / (battery.share > 0 ? battery.share : 1);
    std::vector<Stretch> explained;
    for (Evidence& row : battery.rows) {
      const double log_p = log_p_of(row, rows_in_test[row.test] * tests);
      row.passed = !fails(log_p, &battery);
      if (*row.passed || is_explained(row, explained)) continue;
      report(describe(battery, row), log_p);
      if (row.place) explained.push_back(*row.place);
    }
  }

  void report_own_rule(const BatteryResult& battery) {
    for (const Evidence& row : battery.rows) {
      // A battery clears the symptom of a failure that chance explains.
      if (battery.passed != false || row.passed != false || row.symptom.empty()) continue;
      Finding finding = describe(battery, row);
      finding.p_value = battery.p_value;
      ranked_.emplace(log_p_of(row, 1), std::move(finding));
    }
  }

  void conclude() {
    result_.verdict.p_value = std::exp(least_);
    for (auto& [strength, finding] : ranked_)
      result_.verdict.findings.push_back(std::move(finding));
  }

 private:
  // One fault fails several rows, and the battery lists the most specific first. So a row is not
  // reported if it overlaps a place already reported, unless it is far larger than that place.
  static bool is_explained(const Evidence& row, std::span<const Stretch> places) {
    constexpr std::uint64_t kFarLarger = 4096;
    return row.place && std::ranges::any_of(places, [&](const Stretch& place) {
             return row.place->begin < place.end && place.begin < row.place->end &&
                    row.place->size() / kFarLarger <= place.size();
           });
  }

  BatteryResult* owner_of(std::string_view test) {
    const auto found = std::ranges::find_if(
        result_.batteries, [&](const BatteryResult& battery) { return battery.has_test(test); });
    return found == result_.batteries.end() ? nullptr : &*found;
  }

  bool fails(double log_p, BatteryResult* battery) {
    log_p += log_parts_;
    least_ = std::min(least_, log_p);
    const bool failed = log_p <= std::log(result_.settings.false_alarm_rate);
    if (battery != nullptr) {
      battery->p_value = std::min(battery->p_value, std::exp(log_p));
      battery->passed = battery->passed.value_or(true) && !failed;
    }
    return failed;
  }

  void report(Finding finding, double log_p) {
    finding.p_value = std::exp(log_p + log_parts_);
    ranked_.emplace(log_p, std::move(finding));
  }

  Result& result_;
  double log_parts_;
  double least_ = 0;
  std::multimap<double, Finding> ranked_;
};

void weigh_evidence(Result& result) {
  UnionBound bound(result);
  for (BatteryResult& battery : result.batteries) {
    if (battery.decision == Decision::kOwnRule) bound.report_own_rule(battery);
    if (battery.decision != Decision::kSharedRate) continue;
    battery.passed.reset();
    battery.p_value = 1;
    bound.weigh_rows(battery);
  }
  bound.weigh_tallies();
  bound.conclude();
  // A failure by a standard's rule shows in the run's p-value too.
  const auto rules =
      std::ranges::count(result.batteries, Decision::kOwnRule, &BatteryResult::decision);
  const auto comparisons = double(rules + int(count_parts(result) > 0));
  for (const BatteryResult& battery : result.batteries) {
    if (battery.decision == Decision::kOwnRule && battery.passed == false)
      result.verdict.p_value = std::min(result.verdict.p_value, comparisons * battery.p_value);
  }
}

// Returns about how often NIST's rule would mark some row of a perfect source.
double count_marks(Result& result) {
  const Settings& settings = result.settings;
  Verdict& verdict = result.verdict;
  std::map<std::uint64_t, double> chance_by_total;
  double no_mark = 1;
  for (const Row& row : result.sequence_rows()) {
    const std::uint64_t total = row.tally.total;
    if (total == 0) continue;
    verdict.marked_rows += int(mark(row, settings).flagged());
    if (!chance_by_total.contains(total)) {
      chance_by_total[total] = chance_of_mark(total, settings.method, settings.alpha);
    }
    verdict.marks_by_chance += chance_by_total[total];
    no_mark *= 1 - chance_by_total[total];
  }
  return 1 - no_mark;
}

void set_score(Result& result, const BatteryResult& battery) {
  std::map<std::string_view, bool> is_marked;
  for (const Row& row : result.rows_of(battery)) {
    if (row.tally.total > 0) is_marked[row.test] |= mark(row, result.settings).flagged();
  }
  for (const Evidence& row : battery.rows) {
    if (row.passed) is_marked[row.test] |= !*row.passed;
  }
  result.verdict.of = int(is_marked.size());
  for (const auto& [test, marked] : is_marked) result.verdict.score += int(!marked);
}

void copy_rows(const BatteryResult& battery, Result& result) {
  for (const Evidence& evidence : battery.rows) {
    const Tolerance exact{.grain = 0, .skew = 0, .calibrated = !battery.approximate};
    Row row{.test = evidence.test,
            .spec = {evidence.label, exact, {evidence.symptom}},
            .failed = evidence.passed == false,
            .extended = true,
            .evidence = evidence.counts};
    const PValue p{.standard = evidence.p_value, .lean = double(evidence.lean)};
    stats::add(row.tally, p, 0, result.settings);
    if (result.settings.keep_p_values) row.p_values = {p};
    result.rows.push_back(std::move(row));
  }
}

// A standard's own rule adds its false alarms to those of the rest.
void state_rate(Result& result, double nist_rule_rate) {
  Verdict& verdict = result.verdict;
  if (result.settings.rule == Rule::kNist) {
    verdict.false_alarm_rate = nist_rule_rate;
    verdict.approximate = true;
  } else if (count_parts(result) > 0) {
    verdict.false_alarm_rate = result.settings.false_alarm_rate;
    verdict.approximate = std::ranges::any_of(result.sequence_rows(), [](const Row& row) {
      return row.tally.total > 0 && !row.spec.tolerance.calibrated;
    });
  }
  for (const BatteryResult& battery : result.batteries) {
    verdict.false_alarm_rate = std::min(1.0, verdict.false_alarm_rate + battery.rule_rate);
    verdict.approximate |= battery.approximate;
  }
}

}  // namespace

double log_p_of_tally(const Row& row) { return weigh(row, 1).log_p; }

void judge(Result& result) {
  Verdict& verdict = result.verdict;
  verdict = {};
  result.rows.resize(result.sequence_rows().size());
  weigh_evidence(result);
  state_rate(result, count_marks(result));
  const bool by_marks = result.settings.rule == Rule::kNist;
  verdict.passed = by_marks ? verdict.marked_rows == 0 : verdict.findings.empty();
  for (BatteryResult& battery : result.batteries) {
    if (by_marks && battery.is_tallied) {
      battery.passed = std::ranges::none_of(result.rows_of(battery), [&](const Row& row) {
        return mark(row, result.settings).flagged();
      });
    }
    // Under NIST's rule, a battery that only accompanies SP 800-22 does not affect the verdict.
    if (battery.passed == false && !(by_marks && battery.share > 0)) verdict.passed = false;
    if (battery.takes_span) copy_rows(battery, result);
  }
  if (!result.batteries.empty()) set_score(result, result.batteries.front());
}

}  // namespace bitassay::stats
