#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "batteries/health/position.h"
#include "core/bits/words.h"
#include "core/kernels/frames.h"
#include "core/kernels/ones.h"
#include "core/stats/distributions.h"

// Position, for frames of any length. One block proposes a bit that looks uneven, and the blocks
// after it, which had no say in that choice, confirm it.
namespace bitassay::health {
namespace {

// A round of the search takes 32 blocks, each with its own periods, and so covers 1 to 2,048 bytes.
// Rounds start at blocks 0, 512, 2,048, 8,192 and so on.
constexpr std::uint64_t kBlocksInRound = 32;
constexpr std::size_t kPeriodsInBlock = 64;

constexpr double kWorthConfirming = 0.2;
constexpr std::uint64_t kConfirmingBlocks = 16;
constexpr std::size_t kMostProposals = 1024;

bool is_searched(std::uint64_t block) {
  const std::uint64_t round = block / kBlocksInRound;
  return round == 0 ||
         (std::has_single_bit(round) && std::countr_zero(round) % 2 == 0 && round > 4);
}

void count_position(Position& position, std::span<const std::uint8_t> bytes,
                    std::uint64_t first_bit) {
  const std::uint64_t start =
      (position.offset + position.period - first_bit % position.period) % position.period;
  for (std::size_t i = start / 8; i < bytes.size(); i += position.period / 8) {
    position.hits += std::uint64_t((bytes[i] >> (7 - start % 8) & 1) == int(position.value));
    ++position.trials;
  }
}

struct Proposals : Counts {
  std::vector<Position> positions;  // With the counts of the block that proposed them.
  double bits_tried = 0;
};

struct FoldSpace {
  std::vector<std::uint8_t> counts;
  std::vector<std::int32_t> sums;
};

class FrameSearch final : public Check {
 public:
  [[nodiscard]] std::unique_ptr<Counts> count(const Piece& piece) const override {
    auto found = std::make_unique<Proposals>();
    if (!is_searched(piece.index) || piece.ones.empty()) return found;
    const double share_of_ones = std::accumulate(piece.ones.begin(), piece.ones.end(), 0U) /
                                 double(kernels::kCellBits * piece.ones.size());
    const std::size_t first = piece.index % kBlocksInRound * kPeriodsInBlock + 1;
    const std::size_t longest = piece.bytes.size() / kernels::kConstantFrames;
    for (std::size_t period = first; period < first + kPeriodsInBlock && period <= longest;
         ++period) {
      if (std::ranges::any_of(kFoldedFrames,
                              [&](std::size_t frame) { return frame % period == 0; }))
        continue;
      propose_uneven(piece, share_of_ones, period, *found);
    }
    if (piece.index % kBlocksInRound != 1) return found;
    // A constant bit shows in so few frames that every period can be tried.
    found->bits_tried += 4 * double(longest) * double(longest + 1);
    for (std::size_t period = 1, proposed = 0; period <= longest && proposed < 4; ++period) {
      const auto bit = kernels::find_constant_bit(piece.bytes, period);
      if (!bit) continue;
      const bool value = (piece.bytes[*bit / 8] >> (7 - *bit % 8) & 1) != 0;
      found->positions.push_back(counted(piece, period, *bit, value));
      ++proposed;
    }
    return found;
  }

  void add(const Block& block, Counts& counts) override {
    const std::uint64_t index = block.offset / kBlockBits;
    while (first_open_ < confirmed_.size() && proposed_in_[first_open_] + kConfirmingBlocks < index)
      ++first_open_;
    for (Position& position : std::span(confirmed_).subspan(first_open_))
      count_position(position, block.bytes.subspan(block.start / 8, block.size / 8), block.offset);
    const auto& found = static_cast<Proposals&>(counts);
    bits_tried_ += found.bits_tried;
    for (const Position& position : found.positions) {
      if (proposed_.size() == kMostProposals) break;
      proposed_.push_back(position);
      confirmed_.push_back({position.period, position.offset, position.value});
      proposed_in_.push_back(index);
    }
  }

  // A proposal may also fail the test by itself, after a correction for every bit that was tried.
  void judge(const Capture& capture, BatteryResult& result) override {
    if (bits_tried_ == 0) return;
    Evidence row{.test = "Position", .label = "other periods", .counts = "no bit looks uneven"};
    const auto consider = [&](std::span<const Position> positions, double comparisons) {
      for (const Position& position : positions) {
        const double log_p = stats::log_bonferroni(
            2 * comparisons, position.log_p(capture.chance_of(position.value)));
        if (log_p < row.log_p) row = position.describe(capture, "other periods", log_p);
      }
    };
    consider(proposed_, 2 * bits_tried_);
    consider(confirmed_, kMostProposals);
    result.rows.push_back(std::move(row));
  }

 private:
  static Position counted(const Piece& piece, std::size_t period, std::size_t bit, bool value) {
    Position position{8 * period, (piece.block.offset + bit) % (8 * period), value};
    count_position(position, piece.bytes, piece.block.offset);
    return position;
  }

  static void propose_uneven(const Piece& piece, double share_of_ones, std::size_t period,
                             Proposals& found) {
    auto& [counts, sums] = piece.scratch.workspace<FoldSpace>();
    const std::size_t frame = round_up(piece.bytes.size() / 255 + 1, period);
    kernels::fold_frames(piece.bytes, frame, counts);
    sums.assign(8 * period, 0);
    for (std::size_t bit = 0; bit < 8; ++bit) {
      for (std::size_t start = 0; start < frame; start += period) {
        const std::uint8_t* __restrict from = &counts[bit * (counts.size() / 8) + start];
        std::int32_t* __restrict to = &sums[bit * period];
        for (std::size_t i = 0; i < period; ++i) to[i] += from[i];
      }
    }
    found.bits_tried += 8 * double(period);
    std::int32_t fewest = sums[0];
    std::int32_t most = fewest;
    for (const std::int32_t sum : sums) fewest = std::min(fewest, sum), most = std::max(most, sum);
    for (const bool value : {true, false}) {
      const std::uint64_t trials = piece.bytes.size() / period;
      const std::uint64_t hits = value ? most : trials - std::min<std::uint64_t>(trials, fewest);
      const double chance = std::max(0.5, value ? share_of_ones : 1 - share_of_ones);
      const double log_p = stats::log_chernoff_bound(hits, trials, chance);
      if (stats::log_bonferroni(16 * double(period), log_p) > std::log(kWorthConfirming)) continue;
      const std::size_t at = std::ranges::find(sums, value ? most : fewest) - sums.begin();
      found.positions.push_back(counted(piece, period, at % period * 8 + at / period, value));
    }
  }

  std::vector<Position> proposed_;
  std::vector<Position> confirmed_;
  std::vector<std::uint64_t> proposed_in_;
  std::size_t first_open_ = 0;
  double bits_tried_ = 0;
};

}  // namespace

std::unique_ptr<Check> frame_search(int /*word_bits*/) { return std::make_unique<FrameSearch>(); }

}  // namespace bitassay::health
