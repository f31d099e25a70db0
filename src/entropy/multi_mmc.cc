// SP 800-90B section 6.3.9: Markov models of orders 1 to 16 each guess the value that has most
// often followed the last samples, or the larger of those that tie. As in NIST's tool, an order
// keeps its first 100,000 pairs of context and value, and is silent if it or a lower one lacks the
// context.
#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <utility>
#include <vector>

#include "entropy/kernels/low_orders.h"
#include "entropy/kernels/scoreboard.h"
#include "entropy/pack_bits.h"
#include "entropy/predictors.h"

namespace bitassay::entropy {
namespace {

constexpr std::size_t kOrders = 16;
constexpr std::uint32_t kMostPairs = 100'000;

// For each order, the steps out of 64 at which it guessed right, and those at which it had no
// guess.
struct OrderGuesses {
  std::array<std::uint64_t, kOrders> right{};
  std::array<std::uint64_t, kOrders> silent{};

  void record(std::size_t order, std::uint64_t hits, std::uint64_t known) {
    if (order > 1) known &= ~silent[order - 2];
    right[order - 1] = hits & known;
    silent[order - 1] = ~known;
  }
};

// Holds the balances that BitOrders describes.
class BitModels {
 public:
  // Takes the 64 steps of `word`, which `before` precedes.
  OrderGuesses run(std::uint64_t before, std::uint64_t word, bool is_first) {
    // An order starts once it has enough bits behind it.
    for (std::size_t order = 1; order <= kOrders; ++order)
      known_[order] = ~high_bits(is_first ? order : 0);
    run_low_orders({balances_.data(), zeros_guessed_.data(), known_.data()}, before, word);
    if (is_first) {
      [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
        (run_orders<kOrders - kIndex>(word >> (64 - kOrders + kIndex), word, kOrders - kIndex),
         ...);
      }(std::make_index_sequence<kOrders - kLowOrders>());
    } else {
      // Several at once, since one that meets a context twice running must wait for its own store.
      run_orders<6, 7, 8, 9, 10, 11>(before, word, 0);
      run_orders<12, 13, 14, 15, 16>(before, word, 0);
    }
    OrderGuesses guesses;
    for (std::size_t order = 1; order <= kOrders; ++order)
      guesses.record(order, zeros_guessed_[order] ^ word, known_[order]);
    return guesses;
  }

 private:
  template <std::size_t... kOrder>
  [[gnu::noinline]] void run_orders(std::uint64_t history, std::uint64_t word, std::size_t first) {
    std::int32_t* const balances = balances_.data();
    [[maybe_unused]] const std::uint8_t* const admitted = admitted_.data();
    std::array<std::uint64_t, kOrders + 1> zeros{};
    for (std::size_t i = first; i < 64; ++i) {
      const std::uint64_t bit = word >> (63 - i) & 1;
      ((zeros[kOrder] = 2 * zeros[kOrder] + step<kOrder>(balances, history, bit, i)), ...);
      // The first group fetches the second's balances, which are too many for the nearest cache.
      if constexpr (((kOrder == kLowOrders + 1) || ...)) {
        for (const std::size_t order : {14, 15, 16})
          __builtin_prefetch(balances + low_bits(order) + (history & low_bits(order)));
        __builtin_prefetch(admitted + 2 * (history & low_bits(kOrders)));
      }
      history = 2 * history + bit;
    }
    ((zeros_guessed_[kOrder] = zeros[kOrder]), ...);
  }

  // Returns 1 for a guess of zero.
  template <std::size_t kOrder>
  [[gnu::always_inline]] std::uint32_t step(std::int32_t* balances, std::uint64_t history,
                                            std::uint64_t bit, std::size_t i) {
    const std::uint64_t context = history & low_bits(kOrder);
    std::int32_t& stored = balances[low_bits(kOrder) + context];
    std::int32_t balance = stored;
    if (balance == 0) [[unlikely]] {
      known_[kOrder] ^= std::uint64_t{1} << (63 - i);
      if (kOrder == kOrders && pairs_ == kMostPairs) return 0;
      balance = 1;
    }
    const std::int32_t vote = 4 * std::int32_t(bit) - 2;
    stored = balance + (kOrder == kOrders ? vote * admits(2 * context + bit) : vote);
    return std::uint32_t(balance) >> 31;
  }

  std::int32_t admits(std::uint64_t pair) {
    if (pairs_ < kMostPairs) pairs_ += 1 - std::exchange(admitted_[pair], 1);
    return admitted_[pair];
  }

  std::vector<std::int32_t> balances_ = std::vector<std::int32_t>(2 << kOrders);
  // Only the highest order has more possible pairs than room.
  std::vector<std::uint8_t> admitted_ = std::vector<std::uint8_t>(2 << kOrders);
  std::uint64_t pairs_ = 0;
  std::array<std::uint64_t, kOrders + 1> zeros_guessed_{};
  std::array<std::uint64_t, kOrders + 1> known_{};
};

// Numbers pairs from 1 as they first occur. A pair is the next order's context one step later, and
// a pair that found no room here could find none there, so the numbers serve as contexts.
class SymbolModel {
 public:
  // Starts afresh, for contexts numbered up to `contexts`.
  void reset(std::uint32_t contexts, std::size_t alphabet) {
    alphabet_ = std::uint32_t(alphabet);
    const std::uint32_t keys = (contexts + 1) * alphabet_;
    const bool each_has_a_slot = keys <= kSlots;
    multiplier_ = each_has_a_slot ? 1 << (32 - kSlotBits) : 0x9E3779B1;
    slots_.assign(each_has_a_slot ? keys : kSlots, {});
    favourites_.assign(contexts + 1, 0);
    counts_.assign(1, 0);
  }

  [[nodiscard]] std::uint32_t pairs() const { return std::uint32_t(counts_.size() - 1); }
  // The value that has most often followed the context, as count << 8 | value.
  [[nodiscard]] std::uint64_t favourite(std::uint32_t context) const {
    return favourites_[context];
  }

  void prefetch(std::uint32_t context, std::uint8_t value) const {
    __builtin_prefetch(&slots_[slot_for(context * alphabet_ + value)]);
    __builtin_prefetch(&favourites_[context]);
  }

  // Returns the pair's number, or 0 if there is no room for it.
  std::uint32_t count(std::uint32_t context, std::uint8_t value) {
    const std::uint32_t key = context * alphabet_ + value;
    std::uint32_t at = slot_for(key);
    for (; slots_[at].key != key; at = (at + 1) % kSlots) {
      if (slots_[at].key != 0) continue;
      if (pairs() == kMostPairs) return 0;
      slots_[at] = {key, pairs() + 1};
      counts_.push_back(0);
      break;
    }
    const std::uint32_t pair = slots_[at].pair;
    favourites_[context] =
        std::max(favourites_[context], std::uint64_t{++counts_[pair]} << 8 | value);
    return pair;
  }

 private:
  static constexpr int kSlotBits = 18;
  static constexpr std::uint32_t kSlots = 1 << kSlotBits;
  struct Slot {
    std::uint32_t key = 0;
    std::uint32_t pair = 0;
  };

  [[nodiscard]] std::uint32_t slot_for(std::uint32_t key) const {
    return key * multiplier_ >> (32 - kSlotBits);
  }

  std::uint32_t alphabet_ = 0;
  std::uint32_t multiplier_ = 0;
  std::vector<Slot> slots_;
  std::vector<std::uint64_t> favourites_;
  std::vector<std::uint32_t> counts_;
};

struct Steps {
  std::uint64_t hits = 0;
  std::uint64_t known = 0;
  bool counted = false;
};

// Takes the 64 steps from `first`, and leaves the next order's contexts in place of their own.
Steps take_steps(SymbolModel& model, Symbols symbols, std::uint64_t first,
                 std::span<std::uint32_t> contexts, std::uint32_t& last_pair) {
  Steps steps;
  std::uint32_t pair = last_pair;
  for (std::uint64_t i = first; i < std::min(first + 64, symbols.size()); ++i) {
    const std::uint32_t context = std::exchange(contexts[i], std::exchange(pair, 0));
    if (context == 0) continue;
    if (i + 16 < symbols.size()) model.prefetch(contexts[i + 16], symbols[i + 16]);
    const std::uint64_t favourite = model.favourite(context);
    steps.hits |= std::uint64_t((favourite & 0xFF) == symbols[i]) << (63 - i % 64);
    steps.known |= std::uint64_t(favourite != 0) << (63 - i % 64);
    pair = model.count(context, symbols[i]);
    steps.counted |= pair != 0;
  }
  last_pair = pair;
  return steps;
}

}  // namespace

Prediction predict_multi_mmc(BitView bits) {
  const std::uint64_t n = bits.size();
  if (n < 4) return {};
  Scoreboard board{2, n};
  BitModels models;
  for (std::uint64_t i = 0; 64 * i < n; ++i) {
    const OrderGuesses guesses = models.run(i == 0 ? 0 : bits.word(i - 1), bits.word(i), i == 0);
    board.play(64 * i, guesses.right, guesses.silent);
  }
  return board.prediction(board.leader + 1);
}

// One order at a time, so that its tables stay in the cache.
Prediction predict_multi_mmc(Symbols symbols) {
  const std::uint64_t n = symbols.size();
  if (n < 4) return {};
  std::vector<OrderGuesses> guesses(divide_up(n, 64));
  std::vector<std::uint32_t> contexts(n);  // 0 where there is none.
  for (std::uint64_t i = 1; i < n; ++i) contexts[i] = symbols[i - 1] + 1;
  std::vector<bool> has_pairs(guesses.size(), true);  // Otherwise those 64 contexts are all 0.
  SymbolModel model;
  for (std::size_t order = 1; order <= kOrders; ++order) {
    model.reset(order == 1 ? std::uint32_t(symbols.alphabet) : model.pairs(), symbols.alphabet);
    std::uint32_t last_pair = 0;
    for (std::uint64_t first = 0; first < n; first += 64) {
      // Once the tables are full, noise has no context at most steps of the higher orders.
      if (last_pair == 0 && !has_pairs[first / 64]) {
        guesses[first / 64].record(order, 0, 0);
        continue;
      }
      const std::uint32_t carried = last_pair;
      const Steps steps = take_steps(model, symbols, first, contexts, last_pair);
      has_pairs[first / 64] = steps.counted || carried != 0;
      guesses[first / 64].record(order, steps.hits, steps.known);
    }
  }
  Scoreboard board{2, n};
  for (std::size_t i = 0; i < guesses.size(); ++i)
    board.play(64 * i, guesses[i].right, guesses[i].silent);
  return board.prediction(board.leader + 1);
}

}  // namespace bitassay::entropy
