// SP 800-90B section 6.3.7: four sub-predictors each guess the commonest of the last w samples,
// which the standard calls a "window".
#include <algorithm>
#include <array>
#include <vector>

#include "entropy/kernels/scoreboard.h"
#include "entropy/pack_bits.h"
#include "entropy/predictors.h"

namespace bitassay::entropy {
namespace {

constexpr std::array<std::uint64_t, 4> kWindows{63, 255, 1023, 4095};
constexpr std::uint64_t kEachByte = 0x0101010101010101;

// For each 8 bits, a byte for each: how many ones come before it. The first bit's is the lowest.
constexpr auto kOnesBefore = [] {
  std::array<std::uint64_t, 256> table{};
  for (std::uint64_t bits = 0; bits < table.size(); ++bits) {
    for (int i = 0; i < 7; ++i) table[bits] += (bits >> (7 - i) & 1) * (kEachByte << 8 * (i + 1));
  }
  return table;
}();

// The windows are odd, so bits never tie. Eight steps are taken at once, in the bytes of a word.
class MajorityWindow {
 public:
  MajorityWindow(BitView bits, std::uint64_t size)
      : bits_(bits), size_(size), surplus_(-std::int64_t(size / 2 + 1)) {}

  std::uint64_t right_guesses(std::uint64_t first) {
    const std::uint64_t entering = bits_.word(first / 64);
    std::uint64_t leaving = 0;
    if (first + 64 > size_)
      leaving = first >= size_ ? bits_.word_at(first - size_) : bits_.word(0) >> (size_ - first);
    std::uint64_t guesses = 0;
    for (int shift = 56; shift >= 0; shift -= 8) {
      const std::uint64_t in = entering >> shift & 0xFF;
      const std::uint64_t out = leaving >> shift & 0xFF;
      const std::uint64_t start = std::uint64_t(128 + std::clamp<std::int64_t>(surplus_, -8, 8));
      const std::uint64_t surpluses = start * kEachByte + kOnesBefore[in] - kOnesBefore[out];
      guesses = guesses << 8 | (surpluses >> 7 & kEachByte) * 0x8040201008040201 >> 56;
      surplus_ += ones_in(in) - ones_in(out);
    }
    return ~(guesses ^ entering);
  }

 private:
  static std::int64_t ones_in(std::uint64_t byte) {
    return std::int64_t((kOnesBefore[byte] >> 56) + (byte & 1));
  }

  BitView bits_;
  std::uint64_t size_;
  std::int64_t surplus_;  // Ones in the window, less the fewest that are a majority.
};

// Of values that tie, the one seen last is the mode.
class ModeWindow {
 public:
  ModeWindow(Symbols symbols, std::uint64_t size)
      : samples_(symbols.ranks), size_(size), at_least_(size + 2) {}

  std::uint64_t right_guesses(std::uint64_t first) {
    const std::uint8_t* const samples = samples_.data();
    const std::uint64_t end = std::min<std::uint64_t>(first + 64, samples_.size());
    std::uint64_t right = 0;
    std::uint32_t mode = mode_;
    for (std::uint64_t i = first; i < end; ++i) {
      const std::uint32_t entering = samples[i];
      right = right << 1 | (entering == mode ? 1 : 0);
      const std::uint32_t count = ++counts_[entering];
      ++at_least_[count];
      mode = count >= counts_[mode] ? entering : mode;
      if (i < size_) continue;
      const std::uint32_t leaving = samples[i - size_];
      --at_least_[counts_[leaving]--];
      const std::uint32_t left = counts_[mode];
      if ((leaving == mode) & (at_least_[left] > 1)) {
        const std::uint32_t most = left + (at_least_[left + 1] > 0 ? 1 : 0);
        std::uint64_t latest = i;
        while (counts_[samples[latest]] != most) --latest;
        mode = samples[latest];
      }
    }
    mode_ = mode;
    return right << (first + 64 - end);
  }

 private:
  Bytes samples_;
  std::uint64_t size_;
  std::array<std::uint32_t, 256> counts_{};
  std::vector<std::uint32_t> at_least_;  // How many values occur at least so often.
  std::uint32_t mode_ = 0;
};

// The standard asks only for more samples than the shortest window, and NIST's tool the longest.
template <class Window, class Sequence>
Prediction predict_by_windows(Sequence sequence) {
  const std::uint64_t n = sequence.size();
  if (n <= kWindows.back()) return {};
  std::vector<Window> windows;
  for (const std::uint64_t size : kWindows) windows.emplace_back(sequence, size);
  Scoreboard board{kWindows.front(), n};
  std::array<std::uint64_t, kWindows.size()> right{};
  for (std::uint64_t first = 0; first < n; first += 64) {
    for (std::size_t i = 0; i < right.size(); ++i)
      right[i] = windows[i].right_guesses(first) & positions_within(first, kWindows[i], n);
    board.play(first, right);
  }
  return board.prediction(kWindows[board.leader]);
}

}  // namespace

Prediction predict_multi_mcw(BitView bits) { return predict_by_windows<MajorityWindow>(bits); }
Prediction predict_multi_mcw(Symbols symbols) { return predict_by_windows<ModeWindow>(symbols); }

}  // namespace bitassay::entropy
