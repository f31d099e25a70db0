// For bits, only the suffixes that start a run of ones are sorted, which is a quarter of them in
// random data. The rest follow by putting one bit at a time in front, which keeps their order.
#include "entropy/sorted_suffixes.h"

#include <algorithm>
#include <bit>
#include <climits>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "core/bits/words.h"
#include "core/kernels/ones.h"
#include "entropy/key_sort.h"
#include "entropy/suffix_array.h"

namespace bitassay::entropy {
namespace {

// Sorted suffixes lie all over the text, so each is fetched this many steps before its turn.
constexpr std::size_t kAhead = 32;
void prefetch(BitView bits, std::uint64_t offset) {
  __builtin_prefetch(bits.words() + offset / 64);
}

// How many bits from a and from b agree, given that the first `known` do.
inline std::int32_t shared_bits(BitView bits, std::int32_t a, std::int32_t b, std::int32_t known) {
  const std::int32_t most = std::int32_t(bits.size()) - std::max(a, b);
  for (; known < most; known += 64) {
    const std::uint64_t differences = bits.word_at(a + known) ^ bits.word_at(b + known);
    if (differences != 0) return std::min(most, known + std::countl_zero(differences));
  }
  return most;
}

// With room for the empty suffix, which each of the two calls of last_bits_of_runs() appends.
std::vector<Suffix> list_of(std::size_t count) {
  std::vector<Suffix> list;
  list.reserve(count + 2);
  list.resize(count);
  return list;
}

// Takes suffixes by their numbers in sorted order, and for_each_start(visit), which gives their
// offsets in the text's order. In that order each shares with its neighbour at least what is left
// of the last one's prefix (Kasai's lemma).
template <class ForEachStart>
std::vector<Suffix> arranged(BitView bits, std::vector<std::int32_t> order,
                             ForEachStart for_each_start) {
  std::vector<Suffix> sorted = list_of(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) sorted[i].start = order[i];
  order = std::vector<std::int32_t>();
  std::vector<Suffix> by_number(sorted.size());
  for_each_start(
      [next = by_number.data()](std::int32_t start) mutable { (next++)->start = start; });

  std::int32_t previous = -1;
  for (const Suffix& numbered : sorted) {
    Suffix& suffix = by_number[numbered.start];
    suffix.shared = std::exchange(previous, suffix.start);
  }
  std::int32_t reach = 0;
  for (auto& [start, shared] : by_number) {
    const std::int32_t neighbour = shared;
    shared = neighbour < 0 ? 0 : shared_bits(bits, start, neighbour, std::max(reach - start, 0));
    reach = start + shared;
  }
  for (Suffix& suffix : sorted) suffix = by_number[suffix.start];
  return sorted;
}

// The same, without an order to start from. It gives nothing if repeats are long.
template <class ForEachStart>
std::optional<std::vector<Suffix>> sorted_quickly(BitView bits, std::size_t count,
                                                  ForEachStart for_each_start) {
  std::vector<std::uint64_t> starts(count);
  for_each_start([next = starts.data()](std::int32_t start) mutable { *next++ = start; });
  if (!sort_by_keys(bits, starts)) return std::nullopt;
  std::vector<Suffix> sorted = list_of(count);
  for (std::size_t i = 0; i < starts.size(); ++i) {
    if (i + kAhead < count) prefetch(bits, starts[i + kAhead]);
    const auto start = std::int32_t(starts[i]);
    sorted[i] = {start, i == 0 ? 0 : shared_bits(bits, start, std::int32_t(starts[i - 1]), 0)};
  }
  return sorted;
}

// Calls visit(start) for each run of ones.
template <class Visit>
void for_each_run_of_ones(BitView bits, Visit visit) {
  std::uint64_t before = 0;
  for (std::uint64_t i = 0; i <= bits.size() / 64; ++i) {
    const std::uint64_t word = bits.word(i);
    for (auto starts = reverse_bits(word & ~(word >> 1 | before << 63)); starts != 0;
         starts &= starts - 1) {
      visit(std::int32_t(64 * i) + std::countr_zero(starts));
    }
    before = word;
  }
}

// Ranks the pieces of the text, each a run of ones and the zeros after it, by those two lengths.
class PieceRanks {
 public:
  std::uint32_t& of(BitView bits, std::int32_t start, std::int32_t end) {
    std::int32_t ones = 0;
    for (int more = 64; more == 64; ones += more)
      more = std::countl_one(bits.word_at(start + ones));
    const std::int32_t zeros = end - start - ones;
    return (ones | zeros) < kShort ? short_[ones * kShort + zeros] : long_[{ones, zeros}];
  }

  // Gives a rank to each piece that has been marked with a 1. Returns how many there are.
  std::uint32_t assign() {
    std::map<std::pair<std::int32_t, std::int32_t>, std::uint32_t*> present;
    for (auto& [lengths, rank] : long_) present[lengths] = &rank;
    for (std::int32_t i = 0; i < kShort * kShort; ++i) {
      if (short_[i] != 0) present[{i / kShort, i % kShort}] = &short_[i];
    }
    std::uint32_t count = 0;
    for (const auto& [lengths, rank] : present) *rank = count++;
    return count;
  }

 private:
  static constexpr std::int32_t kShort = 64;
  std::vector<std::uint32_t> short_ = std::vector<std::uint32_t>(std::size_t{kShort} * kShort);
  std::map<std::pair<std::int32_t, std::int32_t>, std::uint32_t> long_;
};

std::vector<Suffix> sorted_runs_of_ones(BitView bits) {
  const std::size_t count = (bitassay::kernels::count_transitions(bits) + (bits[0] ? 2 : 1)) / 2;
  const auto for_each_start = [bits](auto visit) { for_each_run_of_ones(bits, visit); };
  if (auto sorted = sorted_quickly(bits, count, for_each_start)) return std::move(*sorted);

  PieceRanks ranks;
  const auto for_each_piece = [&](auto visit) {
    std::int32_t last = -1;
    for_each_run_of_ones(bits, [&](std::int32_t start) {
      if (last >= 0) visit(ranks.of(bits, last, start));
      last = start;
    });
    if (last >= 0) visit(ranks.of(bits, last, std::int32_t(bits.size())));
  };
  for_each_piece([](std::uint32_t& rank) { rank = 1; });
  const std::uint32_t alphabet = ranks.assign();
  const auto sort_as = [&]<class Symbol>(std::vector<Symbol> text) {
    Symbol* next = text.data();
    for_each_piece([&](std::uint32_t rank) { *next++ = Symbol(rank); });
    return suffix_array<Symbol>(text, alphabet);
  };
  std::vector<std::int32_t> order = alphabet <= 1 << 16
                                        ? sort_as(std::vector<std::uint16_t>(count))
                                        : sort_as(std::vector<std::uint32_t>(count));
  return arranged(bits, std::move(order), for_each_start);
}

// `bits` are those of the symbols, `width` to each, and the result counts in bits too.
std::vector<Suffix> sorted_symbols(Symbols symbols, BitView bits, int width) {
  const auto for_each_start = [&](auto visit) {
    for (std::uint64_t start = 0; start < bits.size(); start += width) visit(std::int32_t(start));
  };
  if (auto sorted = sorted_quickly(bits, symbols.size(), for_each_start)) return std::move(*sorted);
  return arranged(bits, suffix_array(symbols.ranks, symbols.alphabet), for_each_start);
}

// Collects some of a sorted list. Two suffixes share the least that any neighbours between them do.
// It has no branches, as the choice is as good as random.
struct Sublist {
  Suffix* next;
  std::int32_t shared = INT_MAX;

  void offer(Suffix suffix, bool wanted) {
    shared = std::min(shared, suffix.shared);
    *next = {suffix.start, shared};
    next += wanted ? 1 : 0;
    shared |= -std::int32_t(wanted) & INT_MAX;
  }
};

// Puts `bit` in front of those suffixes that have it there, and writes them to `out`, which may be
// where they are. `rest`, if given, collects the others.
std::span<Suffix> extended(BitView bits, std::span<const Suffix> suffixes, bool bit, Suffix* out,
                           Sublist* rest = nullptr) {
  Sublist longer{out};
  Sublist others = rest != nullptr ? *rest : Sublist{nullptr};
  for (std::size_t i = 0; i < suffixes.size(); ++i) {
    if (i + kAhead < suffixes.size()) prefetch(bits, suffixes[i + kAhead].start);
    const Suffix suffix = suffixes[i];
    const bool fits = (suffix.start > 0) & (bits[std::max(suffix.start - 1, 0)] == bit);
    longer.offer({suffix.start - 1, suffix.shared + 1}, fits);
    if (rest != nullptr) others.offer(suffix, !fits);
  }
  if (rest != nullptr) *rest = others;
  return {out, longer.next};
}

// The suffixes with one `bit` in front of a run of the other, or in front of the end.
std::span<Suffix> last_bits_of_runs(BitView bits, std::vector<Suffix>& next_runs, bool bit) {
  next_runs.push_back({std::int32_t(bits.size()), 0});
  // The first always shares one bit less than the run's length with whatever was visited before.
  next_runs.front().shared = -1;
  return extended(bits, next_runs, bit, next_runs.data());
}

}  // namespace

void visit_sorted_suffixes(Symbols symbols, const SuffixVisitor& visit) {
  const int width = int(std::bit_width(symbols.alphabet - 1));
  std::vector<Suffix> suffixes =
      sorted_symbols(symbols, bitstring_of(symbols.ranks, width).view(), width);
  const Divisor by(width);
  for (Suffix& suffix : suffixes) suffix = {by.divide(suffix.start), by.divide(suffix.shared)};
  visit(suffixes);
}

void visit_sorted_suffixes(BitView bits, const SuffixVisitor& visit) {
  std::vector<Suffix> runs = sorted_runs_of_ones(bits);
  {
    // Those that start 01, then 001, and so on. One that can grow no more starts a run of zeros,
    // and these take the place of the runs of ones.
    std::span<Suffix> list = last_bits_of_runs(bits, runs, false);
    const auto longer = std::make_unique_for_overwrite<Suffix[]>(list.size());
    Sublist runs_of_zeros{runs.data()};
    for (; !list.empty(); list = extended(bits, list, false, longer.get(), &runs_of_zeros))
      visit(list);
    runs.resize(runs_of_zeros.next - runs.data());
  }
  for (std::span<Suffix> list = last_bits_of_runs(bits, runs, true); !list.empty();
       list = extended(bits, list, true, list.data())) {
    visit(list);
  }
}

}  // namespace bitassay::entropy
