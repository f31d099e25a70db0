#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <type_traits>

#include "batteries/health/check.h"
#include "batteries/health/longest.h"
#include "core/base/text.h"
#include "core/bits/words.h"
#include "core/stats/distributions.h"

// StuckLine: one bit of each word keeps its value for a while, as a data line with a bad contact
// does.
namespace bitassay::health {
namespace {

constexpr std::uint64_t kWordsInGroup = 16;

// Words are checked in groups, and any run of 2 x kWordsInGroup - 1 words covers a whole group.
// `Width` is a constant where it can be, which makes the loads aligned.
template <class Width>
Longest find_stuck_lines(const Piece& piece, Width width) {
  const BitView bits = piece.bits;
  const std::uint64_t words_in_load = std::bit_floor(64 / std::uint64_t{width});
  const std::uint64_t load_bits = words_in_load * width;
  const std::uint64_t group_bits = std::max(kWordsInGroup, words_in_load) * width;
  Longest found;
  // It starts a little early, for a run that only its end brings into this block.
  for (std::uint64_t group = 0; (group + 1) * group_bits <= bits.size(); ++group) {
    const std::uint64_t start = group * group_bits;
    std::uint64_t all = ~std::uint64_t{0};
    std::uint64_t any = 0;
    for (std::uint64_t at = 0; at < group_bits; at += load_bits) {
      all &= bits.word_at(start + at);
      any |= bits.word_at(start + at);
    }
    for (std::uint64_t half = load_bits / 2; half >= width; half /= 2) {
      all &= all << half;
      any |= any << half;
    }
    const std::uint64_t constant = (all | ~any) & high_bits(width);
    if (constant == 0) continue;
    std::uint64_t first = start + std::countl_zero(constant);
    std::uint64_t end = first;
    const bool value = bits[first];
    while (first >= width && bits[first - width] == value) first -= width;
    while (end < bits.size() && bits[end] == value) end += width;
    const std::uint64_t line = (piece.origin + first) % width;
    if (end > 64 * piece.first)
      found.add({{piece.origin + first, piece.origin + end}, 2 * line + value, value});
    group = std::max(group, end / group_bits - 1);
  }
  return found;
}

struct LineCounts : Counts {
  std::vector<Longest> by_width;
};

class StuckLines final : public Check {
 public:
  explicit StuckLines(int word_bits) {
    if (word_bits > 2 && !std::has_single_bit(unsigned(word_bits))) widths_.push_back(word_bits);
    totals_.resize(widths_.size());
  }

  [[nodiscard]] std::unique_ptr<Counts> count(const Piece& piece) const override {
    auto counts = std::make_unique<LineCounts>();
    const auto add_each = [&](auto... width) {
      (counts->by_width.push_back(find_stuck_lines(piece, width)), ...);
    };
    add_each(Fixed<8>(), Fixed<16>(), Fixed<32>(), Fixed<64>());
    if (counts->by_width.size() < widths_.size()) add_each(widths_.back());
    return counts;
  }

  void add(const Block& /*block*/, Counts& counts) override {
    for (std::size_t i = 0; i < totals_.size(); ++i)
      totals_[i].append(static_cast<LineCounts&>(counts).by_width[i]);
  }

  void judge(const Capture& capture, BatteryResult& result) override {
    for (std::size_t i = 0; i < widths_.size(); ++i) {
      const std::uint64_t width = widths_[i];
      if (capture.bits < 2 * kWordsInGroup * width) continue;
      Evidence& row = result.rows.emplace_back(
          Evidence{.test = "StuckLine", .label = fmt::format("{} bits", width)});
      const Run& run = totals_[i].longest;
      const std::uint64_t words = run.size() / width;
      row.counts = "no long run";
      if (words == 0) continue;
      row.log_p = stats::log_bonferroni(
          double(capture.bits), double(words - 1) * std::log(capture.chance_of(run.value != 0)));
      row.symptom = fmt::format("{} is stuck at {}, {} times running, from {}",
                                capture.position(run.begin, width), run.value, with_commas(words),
                                capture.place(run.begin));
      row.counts = fmt::format("the longest run is {}, where chance gives about {:.0f}",
                               count_of(words, "word"), std::log2(double(capture.bits)));
      row.place = run;
      row.data = {{"words", std::int64_t(words)}};
    }
  }

 private:
  template <std::uint64_t Bits>
  using Fixed = std::integral_constant<std::uint64_t, Bits>;

  std::vector<std::uint64_t> widths_{8, 16, 32, 64};
  std::vector<Longest> totals_;
};

}  // namespace

std::unique_ptr<Check> stuck_lines(int word_bits) {
  return std::make_unique<StuckLines>(word_bits);
}

}  // namespace bitassay::health
