#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "batteries/health/position.h"
#include "core/base/text.h"
#include "core/kernels/frames.h"
#include "core/stats/distributions.h"

// Position, for the common lengths of words and frames. All of the input is folded into a few long
// frames, whose counts then give those of every period that divides them.
namespace bitassay::health {

double Position::log_p(double chance) const {
  return stats::log_chernoff_bound(hits, trials, chance);
}

Evidence Position::describe(const Capture& capture, const char* label, double log_p) const {
  const double share = trials == 0 ? 0 : double(hits) / double(trials);
  return {.test = "Position",
          .label = label,
          .log_p = log_p,
          .symptom = fmt::format("{} is {} in {:.4g}% of cases, first at {}",
                                 capture.position(offset, period), int(value), 100 * share,
                                 capture.place(offset)),
          .counts = fmt::format("the most uneven bit has one value {} times of {}",
                                with_commas(hits), with_commas(trials)),
          .place = Stretch{offset, capture.bits},
          .data = {{"period_bits", std::int64_t(period)}}};
}

namespace {

constexpr std::uint64_t kFewestTrials = 16;
constexpr std::uint64_t kMostFoldedBytes = std::uint64_t{1} << 42;  // Counts have 32 bits.

struct FoldCounts : Counts {
  std::vector<std::vector<std::uint8_t>> by_frame;
};

// The ones at each offset modulo `period`, which divides the period of `ones`.
std::vector<std::uint64_t> refold(std::span<const std::uint64_t> ones, std::size_t period) {
  std::vector<std::uint64_t> sums(period);
  for (std::size_t start = 0; start < ones.size(); start += period) {
    const std::size_t size = std::min(period, ones.size() - start);
    for (std::size_t i = 0; i < size; ++i) sums[i] += ones[start + i];
  }
  return sums;
}

class Positions final : public Check {
 public:
  explicit Positions(int word_bits) : word_bits_(word_bits) {
    const auto holds_words = [&](std::size_t frame) { return 8 * frame % word_bits == 0; };
    if (word_bits > 0 && std::ranges::none_of(frames_, holds_words))
      frames_.push_back(std::size_t(word_bits) * 120);
    ones_.resize(frames_.size());
  }

  [[nodiscard]] std::unique_ptr<Counts> count(const Piece& piece) const override {
    if (piece.bytes.empty() || piece.block.offset / 8 >= kMostFoldedBytes) return nullptr;
    auto counts = std::make_unique<FoldCounts>();
    for (const std::size_t frame : frames_)
      kernels::fold_frames(piece.bytes, frame, counts->by_frame.emplace_back());
    return counts;
  }

  void add(const Block& block, Counts& counts) override {
    bits_ += block.size / 8 * 8;
    for (std::size_t i = 0; i < frames_.size(); ++i) {
      const std::vector<std::uint8_t>& found = static_cast<FoldCounts&>(counts).by_frame[i];
      const std::size_t width = std::min(frames_[i], block.size / 8);
      if (ones_[i].empty()) ones_[i].resize(8 * width);
      // A block starts anywhere in a frame.
      const std::size_t phase = block.offset / 8 % frames_[i];
      const std::size_t unwrapped = std::min(width, frames_[i] - phase);
      for (std::size_t bit = 0; bit < 8; ++bit) {
        const std::uint8_t* __restrict from = &found[bit * (found.size() / 8)];
        std::uint32_t* __restrict to = &ones_[i][bit * (ones_[i].size() / 8)];
        for (std::size_t k = 0; k < unwrapped; ++k) to[phase + k] += from[k];
        for (std::size_t k = unwrapped; k < width; ++k) to[k - unwrapped] += from[k];
      }
    }
  }

  // Each period gets an equal share of the false-alarm rate, so that the many bits of the long
  // periods do not weaken the test of a short one.
  void judge(const Capture& capture, BatteryResult& result) override {
    if (bits_ < 2 * kFewestTrials) return;
    std::map<std::size_t, std::vector<std::uint64_t>> by_period;
    for (std::size_t i = 0; i < frames_.size(); ++i) add_divisors(i, by_period);
    std::erase_if(by_period, [&](const auto& one) { return one.first > bits_ / kFewestTrials; });
    Position worst;
    double least = HUGE_VAL;
    for (const auto& [period, ones] : by_period) {
      const auto [fewest, most] = std::ranges::minmax_element(ones);
      for (const auto& [at, value] : {std::pair(most, true), std::pair(fewest, false)}) {
        const std::uint64_t offset = at - ones.begin();
        const std::uint64_t trials = trials_at(offset, period, bits_);
        const Position one{period, offset, value, value ? *at : trials - *at, trials};
        const double log_p = one.log_p(capture.chance_of(value)) + std::log(2 * double(period));
        if (log_p < least) std::tie(least, worst) = std::pair(log_p, one);
      }
    }
    result.rows.push_back(worst.describe(capture, "common periods",
                                         stats::log_bonferroni(double(by_period.size()), least)));
    if (!capture.may_be_plotted()) return;
    constexpr std::uint64_t kMostPlotted = 256;
    const bool shows_fault =
        result.rows.back().log_p < std::log(1e-6) && worst.period <= kMostPlotted;
    const std::size_t period = shows_fault ? worst.period : word_bits_ > 1 ? word_bits_ : 32;
    result.plots.push_back(plot(by_period.at(period)));
  }

 private:
  // Adds the counts for each period that divides a frame. It goes from the longest down, and folds
  // each from its shortest multiple so far.
  void add_divisors(std::size_t index,
                    std::map<std::size_t, std::vector<std::uint64_t>>& by_period) const {
    const std::size_t whole = 8 * frames_[index];
    const std::size_t width = ones_[index].size() / 8;
    std::vector<std::uint64_t>& in_order = by_period[whole];
    in_order.resize(8 * width);
    for (std::size_t i = 0; i < 8 * width; ++i) in_order[i] = ones_[index][i % 8 * width + i / 8];
    std::set<std::size_t, std::greater<>> divisors;
    for (std::size_t low = 2; low * low <= whole; ++low) {
      if (whole % low == 0) divisors.insert({low, whole / low});
    }
    for (const std::size_t period : divisors) {
      if (period > bits_ / kFewestTrials || by_period.contains(period)) continue;
      const auto multiple = std::find_if(by_period.upper_bound(period), by_period.end(),
                                         [&](const auto& one) { return one.first % period == 0; });
      by_period[period] = refold(multiple->second, period);
    }
  }

  [[nodiscard]] Plot plot(std::span<const std::uint64_t> ones) const {
    const double margin = 3 * 50 / std::sqrt(double(bits_) / double(ones.size()));
    Plot plot{.name = "bit-positions",
              .caption =
                  "The share of ones at each bit position, in the order read. The dashed "
                  "lines are three standard deviations from a half.",
              .x_label = fmt::format("offset in a period of {} bits", ones.size()),
              .y_label = "% ones",
              .guides = {50 - margin, 50 + margin}};
    for (std::size_t i = 0; i < ones.size(); ++i)
      plot.points.add(double(i), 100 * double(ones[i]) / double(trials_at(i, ones.size(), bits_)));
    return plot;
  }

  int word_bits_;
  std::vector<std::size_t> frames_{kFoldedFrames.begin(), kFoldedFrames.end()};
  std::vector<std::vector<std::uint32_t>> ones_;  // For each frame, by bit and then by byte.
  std::uint64_t bits_ = 0;
};

}  // namespace

std::unique_ptr<Check> positions(int word_bits) { return std::make_unique<Positions>(word_bits); }

}  // namespace bitassay::health
