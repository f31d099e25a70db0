#include "entropy/tuples.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <utility>

#include "entropy/sorted_suffixes.h"

namespace bitassay::entropy {
namespace {

// The suffixes that start with one tuple stand together in sorted order. So each gap between
// neighbours joins two groups, which reach on either side to a gap with less in common.
class TupleCounter {
 public:
  explicit TupleCounter(std::uint64_t size)
      : open_(std::make_unique_for_overwrite<Gap[]>(size + 2)), top_(open_.get()) {
    *top_ = {-1, 0};
    tuples_.size = size;
    tuples_.by_length.reserve(size + 1);  // Memory that is never touched costs nothing.
    tuples_.by_length.resize(1);
  }

  void add(std::span<const Suffix> suffixes) {
    while (!suffixes.empty()) {
      std::size_t taken = add_small_group(suffixes);
      // That group ends at a gap that shares less. If there was none, these are of a larger one.
      const std::size_t end = std::min(suffixes.size(), taken + (taken > 0 ? 1 : unfit_));
      for (; taken < end; ++taken) add_gap(suffixes[taken]);
      suffixes = suffixes.subspan(end);
    }
  }

  Tuples finish() && {
    add_gap({0, 0});
    store_small_groups();
    std::erase_if(tuples_.carries, [&](auto length) { return length <= tuples_.frequent_length; });
    std::ranges::sort(tuples_.carries);
    return std::move(tuples_);
  }

 private:
  struct Gap {
    std::int32_t shared;
    std::uint32_t rank;  // Of the suffix after it.
  };

  static constexpr std::int32_t kLanes = 16;
  using HalfOfLanes [[gnu::vector_size(16)]] = std::int16_t;

  void add_gap(Suffix suffix) {
    const auto [start, shared] = suffix;
    if (std::uint32_t(shared) > tuples_.longest_repeat)
      note_longest(previous_start_, start, shared);
    Gap* top = top_;
    const std::uint32_t rank = rank_++;
    for (; top->shared >= shared; --top)
      join(top->shared, top->rank - top[-1].rank, rank - top->rank);
    *++top = {shared, rank};
    top_ = top;
    previous_start_ = start;
  }

  // In noise, most gaps lie in small groups that share a little more than the frequent length. Such
  // a group's pairs are counted for 16 lengths at once, with none of the stack's mispredictions.
  // Returns how many gaps it took, which is 0 unless `suffixes` starts with all of such a group's
  // gaps.
  std::size_t add_small_group(std::span<const Suffix> suffixes) {
    const auto base = std::int32_t(tuples_.frequent_length);
    unfit_ = top_->shared > base ? kFrequent : 1;
    if (unfit_ > 1) return 0;
    constexpr HalfOfLanes kNear{0, 1, 2, 3, 4, 5, 6, 7};
    HalfOfLanes runs[2]{};
    HalfOfLanes pairs[2]{};
    std::int32_t longest = 0;
    const std::size_t most = std::min<std::size_t>(suffixes.size(), kFrequent - 1);
    std::size_t gaps = 0;
    for (; gaps < most && suffixes[gaps].shared > base; ++gaps) {
      longest = std::max(longest, suffixes[gaps].shared);
      const HalfOfLanes excess = HalfOfLanes{} + std::int16_t(suffixes[gaps].shared - base);
      pairs[0] += runs[0] = (runs[0] + 1) & (excess > kNear);
      pairs[1] += runs[1] = (runs[1] + 1) & (excess > kNear + 8);
    }
    unfit_ = gaps + 1;
    if (gaps == 0 || gaps == most ||
        longest > std::min(base + kLanes, std::int32_t(tuples_.longest_repeat)))
      return 0;
    if (base != small_base_) store_small_groups();
    for (int lane = 0; lane < kLanes; ++lane)
      small_pairs_[lane] += std::uint16_t(pairs[lane / 8][lane % 8]);
    rank_ += std::uint32_t(gaps);
    previous_start_ = suffixes[gaps - 1].start;
    return gaps;
  }

  void store_small_groups() {
    for (std::int32_t lane = 0; lane < kLanes; ++lane) {
      const std::uint32_t length = small_base_ + 1 + lane;
      if (length <= tuples_.frequent_length || length > tuples_.longest_repeat) continue;
      const std::uint64_t sum =
          tuples_.by_length[length] + small_pairs_[lane] - small_pairs_[lane + 1];
      tuples_.by_length[length] = std::uint32_t(sum);
      tuples_.carries.insert(tuples_.carries.end(), sum >> 32, length);
    }
    small_pairs_ = {};
    small_base_ = std::int32_t(tuples_.frequent_length);
  }

  void note_longest(std::int32_t a, std::int32_t b, std::int32_t length) {
    tuples_.longest_repeat = length;
    tuples_.first_copy = std::min(a, b);
    tuples_.second_copy = std::max(a, b);
    tuples_.by_length.resize(length + 1);
  }

  void join(std::uint32_t length, std::uint32_t left, std::uint32_t right) {
    std::uint32_t* const counts = tuples_.by_length.data();
    std::uint32_t& frequent = tuples_.frequent_length;
    const std::uint32_t size = left + right;
    const bool in_pairs = length > frequent;
    if (in_pairs & (size >= kFrequent)) [[unlikely]] {
      std::fill(counts + frequent + 1, counts + length, 0);
      counts[length] = size;
      frequent = length;
      return;
    }
    const std::uint32_t before = counts[length];
    const std::uint32_t pick = -std::uint32_t(in_pairs);
    counts[length] = std::max(before, size & ~pick) + (left * right & pick);
    if (counts[length] < before) [[unlikely]]
      tuples_.carries.push_back(length);
  }

  Tuples tuples_;
  std::unique_ptr<Gap[]> open_;  // Gaps whose right group goes on, sharing more toward the top.
  Gap* top_;
  std::uint32_t rank_ = 0;
  std::int32_t previous_start_ = 0;
  std::size_t unfit_ = 1;  // How many gaps to take one by one, where no small group was found.
  // The small groups' pairs that share more than small_base_ + i.
  std::array<std::uint64_t, kLanes + 1> small_pairs_{};
  std::int32_t small_base_ = 0;
};

template <class Sequence>
Tuples tuples_of(Sequence sequence) {
  TupleCounter counter(sequence.size());
  visit_sorted_suffixes(sequence, [&](std::span<const Suffix> batch) { counter.add(batch); });
  return std::move(counter).finish();
}

}  // namespace

Tuples count_tuples(BitView bits) { return tuples_of(bits); }
Tuples count_tuples(Symbols symbols) { return tuples_of(symbols); }

double LikeliestLength::chance() const { return std::exp(log_chance_); }

void LikeliestLength::weigh(std::uint32_t length, double hits, double trials) {
  const double log_chance = std::log(hits / trials) / length;
  if (length_ == 0 || log_chance > log_chance_) {
    log_chance_ = log_chance;
    length_ = length;
    hits_ = hits;
  }
  to_beat_ = std::exp(log_chance_ * length);
}

}  // namespace bitassay::entropy
