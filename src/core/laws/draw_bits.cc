#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "core/base/text.h"
#include "core/laws/laws.h"
#include "core/stats/distributions.h"

namespace bitassay::laws {
namespace {

// Whether nearly all draws rise, or nearly all fall, far beyond chance. One or two bonus balls may
// follow the sorted ones.
bool are_sorted(std::span<const std::uint64_t> values, std::size_t size) {
  const std::size_t draws = values.size() / size;
  for (std::size_t length = size; length == size || (length >= 3 && length + 2 >= size); --length) {
    std::size_t rising = 0;
    std::size_t falling = 0;
    for (std::size_t draw = 0; draw < draws; ++draw) {
      const auto start = values.subspan(draw * size, length);
      rising += std::size_t(std::ranges::is_sorted(start));
      falling += std::size_t(std::ranges::is_sorted(start, std::greater()));
    }
    const std::size_t sorted = std::max(rising, falling);
    const double chance = 1 / std::tgamma(double(std::min<std::size_t>(length, 20)) + 1);
    if (10 * sorted >= 9 * draws &&
        stats::log_binomial_tail(sorted, draws, chance) < std::log(1e-5))
      return true;
  }
  return false;
}

// A number in mixed radix, which becomes bits before it would overflow.
class Rank {
 public:
  explicit Rank(BitWriter& writer) : writer_(writer) {}

  void add(std::uint64_t digit, std::uint64_t radix) {
    if (__uint128_t{outcomes_} * radix >> 63 != 0) finish();
    rank_ = rank_ * radix + digit;
    outcomes_ *= radix;
  }
  void finish() { writer_.put_uniform(std::exchange(rank_, 0), std::exchange(outcomes_, 1)); }

 private:
  BitWriter& writer_;
  std::uint64_t rank_ = 0;
  std::uint64_t outcomes_ = 1;
};

// Lehmer's code: a value's digit is how many smaller ones were still in the urn. Each draw of a
// group has a lane, so that the comparisons vectorise.
template <class Value>
void rank_orders(std::span<const std::uint64_t> values, std::size_t size, std::uint64_t range,
                 BitWriter& writer) {
  std::vector<std::array<Value, kDrawsAtOnce>> turns(size);
  std::vector<std::array<Value, kDrawsAtOnce>> digits(size);
  BitWriter local = writer;
  Rank rank(local);
  while (!values.empty()) {
    const std::size_t lanes = std::min(kDrawsAtOnce, values.size() / size);
    for (std::size_t lane = 0; lane < lanes; ++lane, values = values.subspan(size)) {
      for (std::size_t turn = 0; turn < size; ++turn) turns[turn][lane] = Value(values[turn]);
    }
    for (std::size_t turn = 0; turn < size; ++turn) {
      using Lanes [[gnu::vector_size(kDrawsAtOnce * sizeof(Value))]] = Value;
      static_assert(sizeof(Lanes) == sizeof turns[0]);
      Lanes drawn;
      std::memcpy(&drawn, &turns[turn], sizeof drawn);
      Lanes digit = drawn;
      for (std::size_t before = 0; before < turn; ++before) {
        Lanes earlier;
        std::memcpy(&earlier, &turns[before], sizeof earlier);
        digit += earlier < drawn;  // True is -1.
      }
      std::memcpy(&digits[turn], &digit, sizeof digit);
    }
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      for (std::size_t turn = 0; turn < size; ++turn)
        rank.add(std::min(std::uint64_t(digits[turn][lane]), range - turn - 1), range - turn);
      rank.finish();
    }
  }
  writer = local;
}

// A draw that repeats a value has no rank. It still gives bits, and those are then biased.
class DrawBits final : public LawBits {
 public:
  DrawBits(Law law, std::unique_ptr<ValueSource> values)
      : LawBits(std::move(law), std::move(values)), size_(law_->draws), range_(law_->last + 1) {
    law_->is_sorted = size_ < range_ && are_sorted(first_batch(), size_);
    describe_as(fmt::format("{}, as unbiased bits from their ranks",
                            size_ == range_
                                ? "shuffles of " + with_commas(range_)
                                : fmt::format("draws of {} from {}, {}", size_, with_commas(range_),
                                              law_->is_sorted ? "sorted and so judged as sets"
                                                              : "in the order drawn")));
    if (law_->is_sorted) tabulate_subsets();
  }

 private:
  bool make_batch(BitWriter& writer) override {
    const std::span<std::uint64_t> batch = next_batch();
    show({batch});
    if (law_->is_sorted) {
      Rank rank(writer);
      for (std::size_t start = 0; start < batch.size(); start += size_) {
        rank_set(batch.subspan(start, size_), rank);
        rank.finish();
      }
    } else if (range_ <= INT16_MAX) {
      rank_orders<std::int16_t>(batch, size_, range_, writer);
    } else {
      rank_orders<std::int32_t>(batch, size_, range_, writer);
    }
    return !batch.empty();
  }

  // Adds the set's rank in colexicographic order. Where that is too large, it adds every second
  // value instead: given the rest, each of those is uniform between its neighbours.
  void rank_set(std::span<std::uint64_t> draw, Rank& rank) const {
    std::ranges::sort(draw);
    if (!subsets_.empty()) {
      std::uint64_t sum = 0;
      for (std::size_t i = 0; i < size_; ++i) sum += subsets_[draw[i] * size_ + i];
      return rank.add(std::min(sum, subsets_.back() - 1), subsets_.back());
    }
    for (std::size_t i = 0; i < size_; i += 2) {
      const std::uint64_t low = i == 0 ? 0 : draw[i - 1] + 1;
      const std::uint64_t end = i + 1 == size_ ? range_ : draw[i + 1];
      if (draw[i] >= low && draw[i] < end) rank.add(draw[i] - low, end - low);
    }
  }

  // C(n, k) is at n x size + k - 1.
  void tabulate_subsets() {
    if (range_ * size_ > 1 << 18) return;
    subsets_.resize((range_ + 1) * size_);
    for (std::size_t at = size_; at < subsets_.size(); ++at) {
      subsets_[at] = subsets_[at - size_] + (at % size_ == 0 ? 1 : subsets_[at - size_ - 1]);
      if (subsets_[at] >> 62 != 0) return subsets_.clear();
    }
  }

  std::size_t size_;
  std::uint64_t range_;
  std::vector<std::uint64_t> subsets_;
};

}  // namespace

std::unique_ptr<Source> draw_bits(Law law, std::unique_ptr<ValueSource> values) {
  return std::make_unique<DrawBits>(std::move(law), std::move(values));
}

}  // namespace bitassay::laws
