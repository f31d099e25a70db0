// SP 800-90B section 6.3.10. A dictionary holds the first 65,536 contexts of 1 to 16 samples. The
// guess is the value with the highest count after any of the current contexts; ties go to the
// longer context, and then to the larger value.
//
// A value's count after a long context cannot exceed its count after that context's last sample
// alone, and once behind it never catches up. So only the counts after single samples are kept,
// each with the longest context that is still level with it, which serves to break ties.
#include <algorithm>
#include <array>
#include <bit>
#include <compare>
#include <cstdlib>
#include <optional>
#include <unordered_set>
#include <vector>

#include "entropy/kernels/scoreboard.h"
#include "entropy/predictors.h"

namespace bitassay::entropy {
namespace {

constexpr int kLongestContext = 16;
constexpr std::uint32_t kMostContexts = 65'536;

// Sets of contexts. A History holds the last 16 samples, the latest in its low bits.
class BitContexts {
 public:
  using History = std::uint16_t;
  static constexpr int kSampleBits = 1;

  [[nodiscard]] bool contains(History history, int length) const {
    return known_[index(history, length)] != 0;
  }
  void insert(History history, int length) { known_[index(history, length)] = 1; }

 private:
  static std::size_t index(History history, int length) {
    return 1 << length | (history & ((1 << length) - 1));
  }
  std::vector<std::uint8_t> known_ = std::vector<std::uint8_t>(2 << kLongestContext);
};

class SymbolContexts {
 public:
  using History = __uint128_t;
  static constexpr int kSampleBits = 8;

  [[nodiscard]] bool contains(History history, int length) const {
    return known_[length].contains(key(history, length));
  }
  void insert(History history, int length) { known_[length].insert(key(history, length)); }

 private:
  static History key(History history, int length) {
    return history << kSampleBits * (kLongestContext - length);
  }
  struct Hash {
    std::size_t operator()(History key) const noexcept {
      return std::uint64_t(key) * 0x9E3779B97F4A7C15 + std::uint64_t(key >> 64);
    }
  };
  std::array<std::unordered_set<History, Hash>, kLongestContext + 1> known_;
};

// A candidate for the guess. The greatest wins.
struct Offer {
  std::uint32_t count = 0;
  int length = 0;
  std::uint32_t value = 0;
  auto operator<=>(const Offer&) const = default;
};

template <class Contexts>
class Lz78y {
 public:
  explicit Lz78y(std::size_t alphabet)
      : alphabet_(alphabet),
        pairs_(alphabet * alphabet),
        first_histories_(alphabet * alphabet),
        favourites_(alphabet),
        rivals_(alphabet) {}

  void skip(std::uint32_t sample) { history_ = History(history_ << kSampleBits | sample); }

  // Guesses the sample and then learns it. Returns whether the guess was right.
  bool guesses(std::uint32_t sample) {
    const std::size_t last = history_ & ((1 << kSampleBits) - 1);
    Offer best{std::uint32_t(favourites_[last] >> 8), 1, std::uint32_t(favourites_[last] & 0xFF)};
    if (!rivals_[last].empty()) break_ties(last, best);
    if (size_ < kMostContexts) {
      if (!contexts_.contains(history_, kLongestContext)) add_contexts();
    }
    if (!orphans_.empty() && ((history_ ^ orphan_history_) & orphan_mask_) == 0)
      consult_orphans(sample, best);
    learn(last, sample);
    skip(sample);
    return (best.count > 0) & (best.value == sample);
  }

  // For bits. Once each pair has been seen and has only its last bit level with it, no other
  // context can matter again, and this gives how many more ones than zeros have followed each bit.
  [[nodiscard]] std::optional<std::array<std::int64_t, 2>> settled_balances() const {
    if (!std::ranges::all_of(pairs_, [](const Pair& pair) { return pair.level == 1; }))
      return std::nullopt;
    return std::array{std::int64_t{pairs_[1].count} - pairs_[0].count,
                      std::int64_t{pairs_[3].count} - pairs_[2].count};
  }

 private:
  using History = typename Contexts::History;
  static constexpr int kSampleBits = Contexts::kSampleBits;

  struct Pair {
    std::uint32_t count = 0;
    std::int16_t level = 0;  // The longest context that has the same count.
    bool is_rival = false;
  };

  // Contexts go in longest first, so the step that fills the dictionary can leave some without
  // their shorter ends. These are counted in full.
  struct Orphan {
    Offer favourite;
    std::array<std::uint32_t, 256> counts{};
  };

  // How many of the latest samples it shares with the present.
  [[nodiscard]] int shared_with(History other) const {
    const __uint128_t differences = other ^ history_;
    const auto low = std::uint64_t(differences);
    const int bits =
        low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(std::uint64_t(differences >> 64));
    return std::min(bits / kSampleBits, kLongestContext);
  }

  void break_ties(std::size_t last, Offer& best) {
    std::erase_if(rivals_[last], [&](std::uint32_t value) {
      const std::size_t index = last * alphabet_ + value;
      Pair& pair = pairs_[index];
      pair.is_rival = pair.count == best.count && pair.level > 1;
      if (!pair.is_rival) return true;
      const int length = std::min<int>(pair.level, shared_with(first_histories_[index]));
      best = std::max(best, Offer{pair.count, length, value});
      return false;
    });
  }

  void add_contexts() {
    int shortest = kLongestContext;
    while (shortest > 1 && !contexts_.contains(history_, shortest - 1)) --shortest;
    const auto wanted = std::uint32_t(kLongestContext + 1 - shortest);
    const std::uint32_t added = std::min(wanted, kMostContexts - size_);
    size_ += added;
    if (added == wanted) {
      for (int length = shortest; length <= kLongestContext; ++length)
        contexts_.insert(history_, length);
      return;
    }
    orphan_history_ = history_;
    orphan_mask_ = History(History(~History{0}) >> kSampleBits * (added - 1));
    for (std::uint32_t i = 0; i < added; ++i)
      orphans_.push_back({Offer{.length = kLongestContext - int(i)}});
  }

  void consult_orphans(std::uint32_t sample, Offer& best) {
    const int shared = shared_with(orphan_history_);
    for (auto& [favourite, counts] : orphans_) {
      if (favourite.length > shared) continue;
      best = std::max(best, favourite);
      favourite = std::max(favourite, Offer{++counts[sample], favourite.length, sample});
    }
  }

  void learn(std::size_t last, std::uint32_t sample) {
    const std::size_t index = last * alphabet_ + sample;
    Pair& pair = pairs_[index];
    if (pair.count == 0) {
      if (favourites_[last] == 0 && !contexts_.contains(history_, 1)) return;
      first_histories_[index] = history_;
      pair.level = 1;
      while (pair.level < kLongestContext && contexts_.contains(history_, pair.level + 1))
        ++pair.level;
    }
    favourites_[last] = std::max(favourites_[last], std::uint64_t{++pair.count} << 8 | sample);
    if (pair.level == 1) return;
    pair.level = std::int16_t(std::min<int>(pair.level, shared_with(first_histories_[index])));
    if (pair.is_rival || pair.count < favourites_[last] >> 8) return;
    pair.is_rival = true;
    rivals_[last].push_back(sample);
  }

  std::size_t alphabet_;
  History history_ = 0;
  Contexts contexts_;  // All except the orphans.
  std::uint32_t size_ = 0;
  std::vector<Pair> pairs_;  // By last sample and next.
  std::vector<History> first_histories_;
  // By last sample: the highest count, as count << 8 | value, and the values that have
  // reached the highest count with a longer context.
  std::vector<std::uint64_t> favourites_;
  std::vector<std::vector<std::uint32_t>> rivals_;
  std::vector<Orphan> orphans_;
  History orphan_history_ = 0;
  History orphan_mask_ = 0;  // The samples of the shortest.
};

constexpr std::uint64_t kFirstGuess = kLongestContext + 1;

// The right guesses of the 64 steps from `first`.
template <class Predictor, class Sequence>
std::uint64_t guess_block(Predictor& predictor, Sequence sequence, std::uint64_t first) {
  const std::uint64_t end = std::min(first + 64, sequence.size());
  std::uint64_t i = first;
  for (; i < kLongestContext; ++i) predictor.skip(sequence[i]);
  std::uint64_t right = 0;
  for (; i < end; ++i) right = 2 * right + std::uint64_t(predictor.guesses(sequence[i]));
  return right << (first + 64 - end);
}

// The same for bits, when only the last one matters.
std::uint64_t guess_block_by_last_bit(std::array<std::int64_t, 2>& balances, BitView bits,
                                      std::uint64_t first) {
  const std::uint64_t word = bits.word(first / 64);
  const std::uint64_t lasts = bits.word_at(first - 1);
  auto [after_zero, after_one] = balances;
  if (std::min(std::abs(after_zero), std::abs(after_one)) > 64) {
    balances[0] += std::popcount(~lasts & word) - std::popcount(~lasts & ~word);
    balances[1] += std::popcount(lasts & word) - std::popcount(lasts & ~word);
    return word ^ ((after_zero < 0 ? ~lasts : 0) | (after_one < 0 ? lasts : 0));
  }
  std::uint64_t zeros_guessed = 0;
  for (int place = 63; place >= 0; --place) {
    std::int64_t& balance = balances[lasts >> place & 1];
    zeros_guessed = 2 * zeros_guessed + (balance < 0 ? 1 : 0);
    balance += 2 * std::int64_t(word >> place & 1) - 1;
  }
  return word ^ zeros_guessed;
}

}  // namespace

Prediction predict_lz78y(BitView bits) {
  if (bits.size() < kFirstGuess + 2) return {};
  Lz78y<BitContexts> predictor(2);
  std::optional<std::array<std::int64_t, 2>> balances;
  Scoreboard board{kFirstGuess, bits.size()};
  for (std::uint64_t first = 0; first < bits.size(); first += 64) {
    if (!balances) balances = predictor.settled_balances();
    const std::uint64_t right = balances ? guess_block_by_last_bit(*balances, bits, first)
                                         : guess_block(predictor, bits, first);
    board.play(first, {&right, 1});
  }
  return board.prediction(0);
}

Prediction predict_lz78y(Symbols symbols) {
  if (symbols.size() < kFirstGuess + 2) return {};
  Lz78y<SymbolContexts> predictor(symbols.alphabet);
  Scoreboard board{kFirstGuess, symbols.size()};
  for (std::uint64_t first = 0; first < symbols.size(); first += 64) {
    const std::uint64_t right = guess_block(predictor, symbols, first);
    board.play(first, {&right, 1});
  }
  return board.prediction(0);
}

}  // namespace bitassay::entropy
