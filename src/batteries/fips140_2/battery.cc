#include "batteries/fips140_2/battery.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "batteries/common/block_tests.h"
#include "batteries/common/own_rule.h"
#include "core/base/fail.h"
#include "core/base/text.h"
#include "core/stats/findings.h"
#include "core/stats/kept_values.h"

namespace bitassay::fips140_2 {
namespace {

using common::BlockTests;
using common::Failures;
using common::kTestBlockBits;

constexpr const char* kTitle = "FIPS 140-2";
constexpr std::uint64_t kWordBytes = 4;
constexpr std::uint64_t kSkippedBits = 8 * kWordBytes;  // They only start the continuous test.
constexpr std::uint64_t kLeastBits = kSkippedBits + kTestBlockBits;
constexpr std::uint64_t kBlockBytes = kTestBlockBits / 8;
constexpr std::uint64_t kValuesInBlock = 14;

constexpr common::BlockBounds kBounds{
    .ones = {9'726, 10'274},
    .poker = {2.16, 46.17},
    .runs = {{{2'315, 2'685}, {1'114, 1'386}, {527, 723}, {240, 384}, {103, 209}, {103, 209}}},
    .longest_run = 25,
    .rates = {1.03e-4, 0.99e-4, 3.0e-4, 2.98e-4}};
constexpr double kContinuousRate = 625 * 0x1p-32;
constexpr double kOverlap = 0.99;  // A few blocks fail two tests, so fewer fail any than the sum.

constexpr std::size_t kContinuous = 4;
constexpr std::array<std::array<const char*, 2>, 5> kTests{{
    {"Monobit", "the ones in each block of 20,000 bits"},
    {"Poker", "how evenly its 4-bit words occur"},
    {"Runs", "its runs of each length"},
    {"LongRun", "its longest run"},
    {"Continuous", "a 32-bit word that equals the one before"},
}};

// The bytes start with the word before the block.
bool has_repeated_word(std::span<const std::uint8_t> bytes) {
  unsigned repeats = 0;
  for (std::size_t i = 0; i < kBlockBytes; i += kWordBytes) {
    std::uint32_t word = 0;
    std::uint32_t next = 0;
    std::memcpy(&word, bytes.data() + i, kWordBytes);
    std::memcpy(&next, bytes.data() + i + kWordBytes, kWordBytes);
    repeats += unsigned(word == next);
  }
  return repeats > 0;
}

struct Measured : Counts {
  std::vector<std::pair<common::BlockStatistics, bool>> blocks;  // And whether a word repeats.
};

double rate_of_any(std::span<const std::size_t> tests) {
  double sum = 0;
  for (const std::size_t test : tests)
    sum += test == kContinuous ? kContinuousRate : kBounds.rates[test];
  return tests.size() == kTests.size() ? kOverlap * sum : sum;
}

std::vector<std::size_t> places_of(std::span<const std::string> chosen) {
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < kTests.size(); ++i) {
    if (common::is_chosen(chosen, kTests[i][0])) places.push_back(i);
  }
  return places;
}

class Fips final : public StreamTest {
 public:
  explicit Fips(const Assignment& job)
      : extent_{std::max(job.extent.least, kLeastBits), job.extent.most},
        keeps_values_(job.settings.keep_p_values),
        false_alarm_rate_(job.settings.false_alarm_rate),
        chosen_(places_of(job.tests)),
        tests_(kBounds, keeps_values_),
        continuous_(kContinuousRate, keeps_values_),
        any_(rate_of_any(chosen_), keeps_values_) {
    if (extent_.most < kLeastBits) {
      fail("{} needs {} bits, and only {} were asked for; raise --bits or --sequences", kTitle,
           with_commas(kLeastBits), with_commas(extent_.most));
    }
    if (keeps_values_ && job.source.info.size)
      check_limit(std::min(extent_.most, *job.source.info.size));
  }

  [[nodiscard]] Feed feed() const override {
    return {.extent = extent_,
            .block_bits = 50 * kTestBlockBits,
            .unit_bits = kTestBlockBits,
            .first_bit = kSkippedBits,
            .lookbehind_bytes = kWordBytes};
  }

  [[nodiscard]] std::unique_ptr<Counts> count(const Block& block) const override {
    auto measured = std::make_unique<Measured>();
    measured->blocks.reserve(block.size / kTestBlockBits);
    BitVector bits;
    for (std::uint64_t first = block.start; first < block.start + block.size;
         first += kTestBlockBits) {
      bits.assign(block.bytes, first, kTestBlockBits);
      measured->blocks.emplace_back(common::measure_block(bits.view()),
                                    has_repeated_word(block.bytes.subspan(first / 8 - kWordBytes)));
    }
    return measured;
  }

  bool add(const Block& block, Counts* counts) override {
    if (keeps_values_) check_limit(block.offset + block.size);
    Stretch place{0, block.offset};
    for (const auto& [statistics, repeats] : static_cast<Measured*>(counts)->blocks) {
      place = {place.end, place.end + kTestBlockBits};
      const std::array<bool, 4> passes = tests_.add(statistics, place);
      const bool changes = continuous_.add(!repeats, place);
      any_.add(std::ranges::all_of(
                   chosen_,
                   [&](std::size_t test) { return test == kContinuous ? changes : passes[test]; }),
               place);
    }
    return true;
  }

  void judge(BatteryResult& battery, Result& /*run*/) override {
    for (const std::size_t test : chosen_) {
      const auto which = BlockTests::Which(test % kContinuous);
      if (test == kContinuous) {
        add_row(battery, kTests[test][0], continuous_,
                continuous_.row(
                    "a 32-bit word comes twice in a row",
                    continuous_.count() == 0 ? "no word repeats" : "a word repeats; none may"));
      } else {
        add_row(battery, kTests[test][0], tests_.failures(which), tests_.row(which));
      }
    }
    add_row(battery, "Any", any_,
            any_.row(any_.blocks() == 1 ? "the block fails" : "too many blocks fail",
                     any_.count() == 0 ? "no test fails" : "a test fails; none may"));

    const auto comparisons = double(battery.rows.size());
    battery.p_value = common::least_p_value(battery.rows, comparisons);
    const bool is_one = any_.blocks() == 1;
    battery.passed = is_one ? any_.count() == 0 : battery.p_value > false_alarm_rate_;
    battery.rule = is_one ? "its own rule" : "the binomial tail of its failed blocks";
    battery.rule_rate = is_one ? any_.rate() : false_alarm_rate_;
    battery.approximate = is_one;
    if (!is_one) battery.remark = describe_failures(any_);
    common::remark_on_choice(battery, kTests.size());

    // Failures that chance explains are no finding.
    for (Evidence& row : battery.rows) {
      if (!is_one && row.p_value * comparisons > false_alarm_rate_) row.symptom.clear();
    }
  }

  [[nodiscard]] std::string shortage(std::uint64_t available) const override {
    return available < kLeastBits ? common::describe_need(kTitle, kLeastBits, available)
                                  : StreamTest::shortage(available);
  }

 private:
  static void check_limit(std::uint64_t bits) {
    stats::check_kept_values(bits / kTestBlockBits, kValuesInBlock, "block");
  }

  static std::string describe_failures(const Failures& failures) {
    return fmt::format("{} of {} failed, where chance gives {}", with_commas(failures.count()),
                       count_of(failures.blocks(), "block"),
                       stats::describe_mean(failures.rate() * double(failures.blocks())));
  }

  static void add_row(BatteryResult& battery, const char* name, const Failures& failures,
                      Evidence row) {
    row.test = name;
    const double tail = std::exp(failures.log_tail(1));
    if (failures.blocks() > 1) {
      row.counts = describe_failures(failures);
      if (failures.count() > 0)
        row.counts += tail < 1e-300 ? "; tail < 1e-300" : fmt::format("; tail {:.2g}", tail);
    }
    row.data.emplace_back("expected", failures.rate() * double(failures.blocks()));
    row.data.emplace_back("tail", tail);
    battery.rows.push_back(std::move(row));
  }

  Extent extent_;
  bool keeps_values_;
  double false_alarm_rate_;
  std::vector<std::size_t> chosen_;
  BlockTests tests_;
  Failures continuous_;
  Failures any_;
};

}  // namespace

Battery battery() {
  Battery battery{.id = "fips140-2",
                  .title = kTitle,
                  .decision = Decision::kOwnRule,
                  .start = [](const Assignment& job) { return std::make_unique<Fips>(job); }};
  for (const auto& [name, summary] : kTests) battery.own_tests.push_back({name, summary});
  return battery;
}

}  // namespace bitassay::fips140_2
