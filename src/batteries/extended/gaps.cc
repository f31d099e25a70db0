#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "batteries/extended/probe.h"
#include "core/base/text.h"

// Knuth's gap test, for all 16-bit values at once. Each value that has come in a block has an age,
// and the next word is that value with a chance of 2^-16 whatever its age. So the gaps of a class
// are expected once for every 2^16 steps that values have spent at its ages.
namespace bitassay::extended {
namespace {

constexpr std::uint32_t kWordsInBlock = kBlock / 16;
constexpr std::uint32_t kGapClasses = 2'048;

// Short gaps have a class each, and longer ones a class for every 128.
constexpr std::uint32_t class_of_gap(std::uint32_t gap) { return std::min(gap, 1'024 + gap / 128); }
constexpr std::uint32_t shortest_gap(std::uint32_t gap_class) {
  return gap_class <= 1'032 ? gap_class : 128 * (gap_class - 1'024);
}

// For each class: the number of gaps in the high bits, and their sum in the low ones. Values that
// have not come yet fall in classes past the real ones.
struct GapSums {
  static constexpr int kSumBits = 40;
  std::array<std::uint64_t, class_of_gap(2 * kWordsInBlock) + 1> packed{};

  void add(std::uint32_t gap) { packed[class_of_gap(gap)] += (std::uint64_t{1} << kSumBits) + gap; }
};

struct LastSeen {
  std::vector<std::uint32_t> steps;
};

class Gaps final : public Counter {
 public:
  explicit Gaps(View view) : view_(std::move(view)) {}

  void count(Piece& piece) override {
    const Bytes bytes = piece.view(view_);
    const std::uint32_t words = bytes.size() / 2;
    if (words < 2) return;
    std::vector<std::uint32_t>& last_seen = piece.scratch.workspace<LastSeen>().steps;
    last_seen.assign(1 << 16, -kWordsInBlock);
    GapSums ended;
    const std::uint8_t* next = bytes.data();
    std::uint32_t* last = last_seen.data();
    for (std::uint32_t i = 0; i < words; ++i, next += 2)
      ended.add(i - std::exchange(last[boost::endian::load_little_u16(next)], i));
    // The ages at the block's end count as time spent. A short block leaves most values unseen.
    GapSums all = ended;
    if (words >= last_seen.size()) {
      for (const std::uint32_t step : last_seen) all.add(words - 1 - step);
    } else {
      for (std::size_t i = 0; i < words; ++i)
        all.add(words - 1 -
                std::exchange(last[boost::endian::load_little_u16(&bytes[2 * i])],
                              std::uint32_t(i) - kWordsInBlock));
    }
    tally(ended, all);
  }

  [[nodiscard]] Observation judge() const override {
    if (gaps_.empty()) return {};
    Observation seen;
    seen.keep_stronger(judge_grouped([](std::uint32_t gap_class) { return gap_class; }));
    seen.keep_stronger(judge_grouped([](std::uint32_t gap_class) { return gap_class / 32; }));
    seen.keep_stronger(judge_grouped(
        [](std::uint32_t gap_class) { return std::bit_width(shortest_gap(gap_class)); }));
    seen.log_p = among(3, seen.log_p);
    return seen;
  }

  void transfer(Archive& archive) override { archive(gaps_, steps_); }

 private:
  void tally(const GapSums& ended, const GapSums& all) {
    gaps_.resize(kGapClasses);
    steps_.resize(kGapClasses);
    std::uint64_t older = 0;
    for (std::uint32_t i = kGapClasses - 1; i > 0; --i) {
      const std::uint64_t here = all.packed[i] >> GapSums::kSumBits;
      gaps_[i] += ended.packed[i] >> GapSums::kSumBits;
      steps_[i] += (all.packed[i] & low_bits(GapSums::kSumBits)) - here * (shortest_gap(i) - 1) +
                   older * (shortest_gap(i + 1) - shortest_gap(i));
      older += here;
    }
  }

  [[nodiscard]] Observation judge_grouped(auto group_of) const {
    std::vector<double> hits;
    std::vector<double> expected;
    std::vector<std::uint32_t> starts;
    for (std::uint32_t i = 1; i < kGapClasses; ++i) {
      if (i == 1 || group_of(i) != group_of(i - 1)) {
        hits.push_back(0);
        expected.push_back(0);
        starts.push_back(shortest_gap(i));
      }
      hits.back() += double(gaps_[i]);
      expected.back() += double(steps_[i]) * 0x1p-16;
    }
    starts.push_back(kWordsInBlock);
    Surprise most = judge_hits(hits, expected);
    if (most.cell < hits.size()) {
      const std::uint32_t shortest = starts[most.cell];
      const std::uint32_t longest = starts[most.cell + 1] - 1;
      most.counts =
          fmt::format("a gap of {}{} comes {}", with_commas(shortest),
                      longest > shortest ? " to " + with_commas(longest) : "", most.counts);
    }
    return observation_of(
        most, view_.label("16-bit words"),
        "16-bit words come again at the wrong distances, as from a counter or a small state");
  }

  View view_;
  std::vector<std::uint64_t> gaps_;
  std::vector<std::uint64_t> steps_;  // That values have spent at the ages of each class.
};

}  // namespace

void add_gaps(Probes& probes) {
  probes.add<Gaps>({16}, View{});
  for (const View& view : probes.slices()) probes.add<Gaps>(view.share(), view);
}

}  // namespace bitassay::extended
