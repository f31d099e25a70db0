#include "batteries/ais31/trials.h"

#include <algorithm>

#include "batteries/common/own_rule.h"
#include "core/base/fail.h"
#include "core/base/text.h"

namespace bitassay::ais31 {
namespace {

class FixedTrials final : public StreamTest {
 public:
  FixedTrials(const Suite& suite, const Assignment& job, std::uint64_t bits,
              std::function<void(const Block&, Trials&)> run_trial)
      : trials_(suite, job),
        extent_(trials_.extent(bits, 2 * bits)),
        run_trial_(std::move(run_trial)) {}

  [[nodiscard]] Feed feed() const override {
    return {.extent = extent_, .block_bits = extent_.least, .is_serial = true};
  }

  bool add(const Block& block, Counts* /*counts*/) override {
    if (block.size < extent_.least) return false;
    run_trial_(block, trials_);
    return trials_.end_trial();
  }

  void judge(BatteryResult& battery, Result& run) override {
    trials_.judge(battery, run, common::describe_more(2 * extent_.least - battery.bits));
  }

  [[nodiscard]] std::string shortage(std::uint64_t available) const override {
    return common::describe_need(trials_.title(), extent_.least, available) +
           fmt::format(", and {} more in case it calls for a repeat", with_commas(extent_.least));
  }

 private:
  Trials trials_;
  Extent extent_;
  std::function<void(const Block&, Trials&)> run_trial_;
};

}  // namespace

Battery Suite::entry() const {
  Battery battery{.id = id, .title = title, .decision = Decision::kOwnRule};
  for (const SuiteTest& test : tests) battery.own_tests.push_back({test.name, test.summary});
  return battery;
}

Trials::Trials(const Suite& suite, const Assignment& job) : suite_(suite), chosen_(job.tests) {
  if (job.has_own_bits) limit_ = job.extent.most;
}

Extent Trials::extent(std::uint64_t least, std::uint64_t most) const {
  if (limit_.value_or(least) < least) {
    fail("{}.bits is {}, but a trial takes {}; leave it unset", suite_.id, with_commas(*limit_),
         with_commas(least));
  }
  return {least, std::min(most, limit_.value_or(most))};
}

void Trials::add(const char* test, Evidence row) {
  if (!common::is_chosen(chosen_, test)) return;
  const auto failed = std::ranges::find(row.data, "failed", &std::pair<std::string, Datum>::first);
  failures_ += std::get<std::vector<std::int64_t>>(failed->second).size();
  row.test = test;
  row.label = fmt::format("trial {}", trial_);
  rows_.push_back(std::move(row));
}

bool Trials::end_trial() {
  if (trial_ == 1 && failures_ == 1) {
    trial_ = 2;
    return true;
  }
  passed_ = failures_ <= 1;
  return false;
}

void Trials::give_up(const char* test, Evidence row) {
  chosen_.emplace_back(test);
  add(test, std::move(row));
  passed_ = false;
}

void Trials::judge(BatteryResult& battery, const Result& run, const std::string& missing) {
  if (!passed_ && failures_ == 0) {
    fail("{} is too short: {} ran out of input after {} bits; give {}", run.source.name,
         suite_.title, with_commas(battery.bits), missing);
  }
  battery.rows = std::move(rows_);
  battery.passed = passed_.value_or(false);
  // The standard tolerates some bias on purpose, so a suite that passes keeps the p-value 1.
  if (passed_ != true)
    battery.p_value = common::least_p_value(battery.rows, 2 * double(suite_.tests.size()));
  battery.rule = "its own rule";
  battery.rule_rate = rule_rate();
  battery.approximate = true;
  if (!passed_ && failures_ == 1) {
    battery.remark =
        fmt::format("one test failed, and the input ran out before the {}: give {}",
                    trial_ == 1 ? "trial was over" : "repeat could settle it", missing);
  } else if (trial_ == 2) {
    battery.remark = passed_ == true ? "one test failed, and none did in the repeat"
                                     : "one test failed, and so did the repeat";
  }
  common::remark_on_choice(battery, suite_.tests.size());
}

// The chance that a perfect source fails two tests in the first trial, or one there and one in the
// repeat, if the tests are independent.
double Trials::rule_rate() const {
  double mean = 0;
  double squares = 0;
  for (const SuiteTest& test : suite_.tests) {
    if (!common::is_chosen(chosen_, test.name)) continue;
    mean += test.times * test.rate;
    squares += test.times * test.rate * test.rate;
  }
  return (mean * mean - squares) / 2 + mean * mean;
}

std::unique_ptr<StreamTest> in_fixed_trials(const Suite& suite, const Assignment& job,
                                            std::uint64_t bits,
                                            std::function<void(const Block&, Trials&)> run_trial) {
  return std::make_unique<FixedTrials>(suite, job, bits, std::move(run_trial));
}

BitVector bits_at(const Block& block, std::uint64_t offset, std::uint64_t size) {
  BitVector bits;
  bits.assign(block.bytes, block.start + offset - block.offset, size);
  return bits;
}

}  // namespace bitassay::ais31
