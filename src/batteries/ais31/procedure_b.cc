#include <fmt/format.h>

#include "batteries/ais31/battery.h"
#include "batteries/ais31/tests.h"
#include "batteries/ais31/trials.h"
#include "batteries/common/own_rule.h"
#include "core/base/text.h"

namespace bitassay::ais31 {
namespace {

// In the order in which they run. The first four read tuples of 1, 2, 3 and 4 bits.
constexpr std::array<SuiteTest, 5> kProcedureBTests{{
    {"T6a", "the share of ones", 0},
    {"T6b", "how a bit depends on the one before", 0},
    {"T7a", "how it depends on the one 2 places before", 1.0e-4, 2},
    {"T7b", "how it depends on the one 3 places before", 1.0e-4, 4},
    {"T8", "Coron's estimate of the entropy of bytes", 0},
}};
constexpr Suite kProcedureB{"ais31-2011-b", "AIS 31 (2011) procedure B", kProcedureBTests};
constexpr int kCoronStep = 4;
// With this many bits above the minimum, a perfect source nearly always fills every context's
// quota.
constexpr std::uint64_t kSpareBits = 100'000;

// The fewest bits that a trial needs, from this step on.
constexpr std::uint64_t bits_from(int step) {
  return step == kCoronStep ? kCoronBits : TupleCounts::least_bits(step + 1) + bits_from(step + 1);
}

// Each step starts where the last one stopped, so a trial's length depends on its bits.
class ProcedureB final : public StreamTest {
 public:
  explicit ProcedureB(const Assignment& job)
      : trials_(kProcedureB, job), extent_(trials_.extent(bits_from(0), kWholeInput)) {}

  [[nodiscard]] Feed feed() const override {
    return {.extent = extent_,
            .block_bits = 1 << 17,
            .lookbehind_bytes = kCoronBits / 8 + 1,
            .is_serial = true};
  }

  bool add(const Block& block, Counts* /*counts*/) override {
    const std::uint64_t end = block.offset + block.size;
    while (true) {
      const std::uint64_t next = tuples_.end();
      if (step_ == kCoronStep) {
        if (end < next + kCoronBits) return true;
        add_row(coron_entropy(bits_at(block, next, kCoronBits).view(), next));
        if (!trials_.end_trial()) return false;
        step_ = 0;
        tuples_ = {1, next + kCoronBits};
        continue;
      }
      tuples_.add(bits_at(block, next, end - next).view());
      if (!tuples_.is_full()) {
        if (tuples_.is_starved()) trials_.give_up(kProcedureBTests[step_].name, tuples_.row());
        return !tuples_.is_starved();
      }
      add_row(tuples_.row());
      ++step_;
      if (step_ < kCoronStep) tuples_ = {step_ + 1, tuples_.end()};
    }
  }

  void judge(BatteryResult& battery, Result& run) override {
    const bool is_certain = step_ == kCoronStep;
    const std::uint64_t end =
        tuples_.end() +
        (is_certain ? kCoronBits : tuples_.bits_to_go() + bits_from(step_ + 1) + kSpareBits);
    trials_.judge(battery, run,
                  (is_certain ? "" : "about ") + common::describe_more(end - battery.bits));
  }

  [[nodiscard]] std::string shortage(std::uint64_t available) const override {
    return fmt::format(
        "and {} needs about {}; give {}, or more if the source is biased, and as many again in "
        "case it calls for a repeat",
        trials_.title(), with_commas(extent_.least + kSpareBits),
        common::describe_more(extent_.least + kSpareBits - available));
  }

 private:
  void add_row(Evidence row) {
    row.data.emplace_back("end", std::int64_t(row.place->end));
    trials_.add(kProcedureBTests[step_].name, std::move(row));
  }

  Trials trials_;
  Extent extent_;
  int step_ = 0;
  TupleCounts tuples_{1, 0};
};

}  // namespace

Battery procedure_b() {
  Battery battery = kProcedureB.entry();
  battery.start = [](const Assignment& job) { return std::make_unique<ProcedureB>(job); };
  return battery;
}

}  // namespace bitassay::ais31
