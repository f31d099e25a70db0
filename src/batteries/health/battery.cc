#include "batteries/health/battery.h"

#include <fmt/format.h>
#include <oneapi/tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "batteries/health/check.h"
#include "core/base/text.h"
#include "core/kernels/frames.h"
#include "core/kernels/ones.h"
#include "core/stats/distributions.h"
#include "core/stats/findings.h"

namespace bitassay::health {
namespace {

constexpr std::size_t kLookbehindBytes = (128 << 10) + 64;
constexpr std::uint64_t kWordsBehind = 32;

struct HealthTest {
  const char* name;
  const char* summary;
  std::vector<std::unique_ptr<Check> (*)(int)> checks;
};

// One fault can fail several tests. Only the first in this list that fails at a place is reported
// as a finding.
const std::vector<HealthTest>& health_tests() {
  static const std::vector<HealthTest> kTests{
      {"Stuck", "a bit or a word that stops changing", {stuck_words}},
      {"StuckLine", "one bit of each word that stops changing", {stuck_lines}},
      {"ReadTwice", "words that equal the one before too often", {stuck_words}},
      {"Repeat", "input that is a copy of earlier input", {repeats}},
      {"Marker", "a constant or counting byte in each frame", {markers}},
      {"Position", "a biased bit in each word or frame", {positions, frame_search}},
      {"Hum", "a share of ones that swings with a fixed period", {hum}},
      {"Burst", "a short stretch with too many ones, zeros or changes", {swings}},
      {"Drift", "a long stretch that differs from the rest", {swings}},
      {"Bias", "the share of ones; beside SP 800-22, Frequency does this", {}}};
  return kTests;
}

struct SharedForms {
  BitVector bits;
  std::vector<std::uint8_t> bytes;
  std::vector<std::uint8_t> ones;
  std::vector<std::uint8_t> changes;
};

struct BlockCounts : Counts {
  std::uint64_t ones = 0;
  std::vector<std::unique_ptr<Counts>> by_check;
};

class Health final : public StreamTest {
 public:
  explicit Health(const Assignment& job) : extent_(job.extent), tests_(job.tests) {
    if (job.beside_sequences && tests_.size() > 1) std::erase(tests_, "Bias");
    const int word_bits = job.source.info.word_bits <= 64 ? job.source.info.word_bits : 0;
    std::vector<std::unique_ptr<Check> (*)(int)> made;
    for (const HealthTest& test : health_tests()) {
      for (const auto make : test.checks) {
        if (std::ranges::count(tests_, test.name) == 0 || std::ranges::count(made, make) > 0)
          continue;
        made.push_back(make);
        checks_.push_back(make(word_bits));
      }
    }
  }

  [[nodiscard]] Feed feed() const override {
    return {.extent = extent_,
            .block_bits = kBlockBits,
            .lookbehind_bytes = kLookbehindBytes,
            .memory_per_thread = 8 << 20};
  }

  [[nodiscard]] std::unique_ptr<Counts> count(const Block& block) const override {
    Sequence& scratch = scratches_.local();
    auto& [bits, bytes, ones, changes] = scratch.workspace<SharedForms>();
    const std::uint64_t first = std::min(block.start / 64, kWordsBehind);
    bits.assign(block.bytes, block.start - 64 * first, block.size + 64 * first);
    const auto own = block.bytes.subspan(block.start / 8, block.size / 8);
    bytes.assign(own.begin(), own.end());
    bytes.resize(own.size() + kernels::kFramePadding);
    ones.resize(block.size / kernels::kCellBits);
    changes.resize(ones.size());
    kernels::count_cells(bits.view(), first, ones, changes);

    auto counts = std::make_unique<BlockCounts>();
    counts->ones = std::accumulate(ones.begin(), ones.end(), 0U);
    for (std::uint64_t i = first + 2 * ones.size(); 64 * i < bits.view().size(); ++i)
      counts->ones += std::popcount(bits.view().word(i));
    const Piece piece{block,
                      block.offset / kBlockBits,
                      scratch,
                      bits.view(),
                      first,
                      block.offset - 64 * first,
                      {bytes.data(), own.size()},
                      ones,
                      changes};
    for (const auto& check : checks_) counts->by_check.push_back(check->count(piece));
    return counts;
  }

  bool add(const Block& block, Counts* counts) override {
    const auto& all = *static_cast<BlockCounts*>(counts);
    ones_ += all.ones;
    for (std::size_t i = 0; i < checks_.size(); ++i) {
      if (all.by_check[i]) checks_[i]->add(block, *all.by_check[i]);
    }
    return true;
  }

  void judge(BatteryResult& result, Result& run) override {
    const Capture capture{run, result.bits, ones_};
    // Judging takes memory too, so the workspaces and each finished check are freed at once.
    scratches_.clear();
    for (auto& check : checks_) std::exchange(check, nullptr)->judge(capture, result);
    result.rows.push_back(bias(capture));
    for (Evidence& row : result.rows) row.p_value = std::exp(row.log_p);
    const auto order = [&](const Evidence& row) { return std::ranges::find(tests_, row.test); };
    std::erase_if(result.rows, [&](const Evidence& row) { return order(row) == tests_.end(); });
    std::ranges::stable_sort(result.rows, {}, order);
    const int decimals = std::clamp(int(std::log10(double(result.bits)) / 2) - 1, 0, 6);
    result.remark =
        fmt::format("{:.{}f}% ones", 100 * double(ones_) / double(result.bits), decimals);
  }

 private:
  static Evidence bias(const Capture& capture) {
    const std::uint64_t commoner = std::max(capture.ones, capture.bits - capture.ones);
    return {
        .test = "Bias",
        .log_p = stats::log_bonferroni(2, stats::log_binomial_tail(commoner, capture.bits, 0.5)),
        .symptom = stats::describe_share(capture.ones, capture.bits, "ones"),
        .counts = fmt::format("{} of {}", with_commas(capture.ones), with_commas(capture.bits))};
  }

  Extent extent_;
  std::vector<std::string> tests_;
  std::vector<std::unique_ptr<Check>> checks_;
  mutable tbb::enumerable_thread_specific<Sequence> scratches_;
  std::uint64_t ones_ = 0;
};

}  // namespace

Battery battery() {
  Battery battery{.id = "health",
                  .title = "health",
                  .start = [](const Assignment& job) { return std::make_unique<Health>(job); },
                  .accompanies = "sp800-22",
                  // A thousandth of the false-alarm rate, less what `sweep --screen` spends.
                  .share = 0.000999};
  for (const HealthTest& test : health_tests())
    battery.own_tests.push_back({test.name, test.summary});
  return battery;
}

}  // namespace bitassay::health
