#include "batteries/gmt_0005/battery.h"

#include <fmt/format.h>
#include <oneapi/tbb/enumerable_thread_specific.h>

#include <algorithm>

#include "batteries/common/own_rule.h"
#include "batteries/gmt_0005/rule.h"
#include "batteries/gmt_0005/samples.h"
#include "batteries/gmt_0005/tests.h"
#include "core/base/text.h"
#include "core/kernels/spectrum.h"
#include "core/stats/kept_values.h"

namespace bitassay::gmt_0005 {
namespace {

// Sample by sample.
struct SampleValues : Counts {
  std::vector<std::optional<PValue>> values;
};

std::string label_for(const TestEntry& test, int parameter, std::string_view row) {
  if (test.letter == nullptr) return std::string(row);
  return fmt::format("{}={}{}{}", test.letter, parameter, row.empty() ? "" : " ", row);
}

class Gmt final : public StreamTest {
 public:
  explicit Gmt(const Assignment& job) : samples_(job), keeps_values_(job.settings.keep_p_values) {
    const std::size_t length =
        std::ranges::find(kSampleLengths, samples_.bits()) - kSampleLengths.begin();
    for (const TestEntry& entry : all_tests()) {
      if (!common::is_chosen(job.tests, entry.name)) continue;
      if (entry.parameters[length].empty()) left_out_.push_back(entry.name);
      for (const int parameter : entry.parameters[length]) {
        const auto& test =
            tests_.emplace_back(entry.make({samples_.bits(), parameter}), rows_.size()).first;
        std::vector<RowSpec> specs = test->rows();
        for (std::size_t i = 0; i < specs.size(); ++i) {
          specs[i].label = label_for(entry, parameter, entry.rows[i]);
          rows_.emplace_back(entry, std::move(specs[i]), entry.misfits[length], keeps_values_);
        }
      }
    }
    check_limit(samples_.extent().least);
  }

  [[nodiscard]] Feed feed() const override {
    return {.extent = samples_.extent(),
            .block_bits = std::max(samples_.bits(), kSampleLengths[1]),
            .unit_bits = samples_.bits(),
            .memory_per_thread =
                kernels::SpectrumCounter::memory_needed(samples_.bits()) + samples_.bits()};
  }

  [[nodiscard]] std::unique_ptr<Counts> count(const Block& block) const override {
    auto& [bits, sequence] = workers_.local();
    auto found = std::make_unique<SampleValues>();
    const std::uint64_t samples = block.size / samples_.bits();
    found->values.resize(samples * rows_.size());
    std::array<std::uint64_t, 1> unused_sums{};
    for (std::uint64_t i = 0; i < samples; ++i) {
      bits.assign(block.bytes, block.start + i * samples_.bits(), samples_.bits());
      sequence.reset(bits.view());
      for (const auto& [test, first_row] : tests_)
        test->run(sequence,
                  {std::span(found->values).subspan(i * rows_.size() + first_row), unused_sums});
    }
    return found;
  }

  bool add(const Block& block, Counts* counts) override {
    check_limit(block.offset + block.size);
    const auto& values = static_cast<const SampleValues*>(counts)->values;
    for (std::size_t i = 0; i < values.size(); ++i) rows_[i % rows_.size()].add(*values[i]);
    return true;
  }

  void judge(BatteryResult& battery, Result& run) override {
    workers_.clear();
    samples_.check_files(run.source);
    battery.sequences = battery.bits / samples_.bits();
    battery.bits = samples_.bits();
    battery.has_samples = true;
    if (rows_.empty()) {
      for (const char* name : left_out_)
        run.skipped.push_back({battery.key_of({name}), "needs samples of 1,000,000 bits or more"});
      return;
    }
    double all_pass = 1;
    for (const RowTally& row : rows_) {
      battery.rows.push_back(row.judge(samples_.bits()));
      all_pass *= 1 - row.rule_rate();
    }
    battery.passed = std::ranges::count(battery.rows, false, &Evidence::passed) == 0;
    battery.p_value = common::least_p_value(battery.rows, double(rows_.size()));
    battery.rule = "its own rule";
    battery.rule_rate = 1 - all_pass;
    battery.approximate = true;
    if (battery.sequences != kStandardSamples) {
      battery.remark =
          fmt::format("on {}, where the standard asks for {}",
                      count_of(battery.sequences, "sample"), with_commas(kStandardSamples));
    }
    common::remark_on_choice(battery, all_tests().size());
  }

  [[nodiscard]] std::string shortage(std::uint64_t available) const override {
    return samples_.shortage(available);
  }

 private:
  void check_limit(std::uint64_t bits) const {
    if (keeps_values_ && !rows_.empty())
      stats::check_kept_values(bits / samples_.bits(), 2 * rows_.size(), "sample");
  }

  Samples samples_;
  bool keeps_values_;
  std::vector<std::pair<std::unique_ptr<Test>, std::size_t>> tests_;  // Each with its first row.
  std::vector<RowTally> rows_;
  std::vector<const char*> left_out_;  // The standard does not run them at this length.
  mutable tbb::enumerable_thread_specific<std::pair<BitVector, Sequence>> workers_;
};

}  // namespace

Battery battery() {
  Battery battery{.id = kId,
                  .title = kTitle,
                  .decision = Decision::kOwnRule,
                  .start = [](const Assignment& job) { return std::make_unique<Gmt>(job); }};
  for (const TestEntry& test : all_tests()) battery.own_tests.push_back({test.name, test.summary});
  return battery;
}

}  // namespace bitassay::gmt_0005
