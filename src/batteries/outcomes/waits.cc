#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "batteries/outcomes/check.h"

// The gap test and the coupon collector's test: Knuth, Seminumerical Algorithms, 3.3.2 D and E.
namespace bitassay::outcomes {
namespace {

constexpr std::size_t kWaitClasses = 64;
constexpr std::uint64_t kFewestWaits = 5;

// How many values it takes until each of some classes has come, time after time.
class Waits {
 public:
  // `wanted` are at most 8 of `classes`, which were merged from the symbols.
  Waits(std::string label, std::string name, const Classes& classes,
        std::span<const std::size_t> wanted)
      : label_(std::move(label)), name_(std::move(name)), all_((1U << wanted.size()) - 1) {
    for (std::size_t symbol = 0; symbol < classes.of_finer.size(); ++symbol) {
      const auto place = std::ranges::find(wanted, classes.of_finer[symbol]) - wanted.begin();
      bit_of_[symbol] = std::uint8_t(1U << place & all_);
    }
    for (unsigned set = 1; set <= all_; ++set) {
      double chance = 0;
      for (std::size_t i = 0; i < wanted.size(); ++i)
        chance += (set >> i & 1) * classes.chances[wanted[i]];
      const double sign = std::popcount(set) % 2 == 1 ? 1 : -1;
      terms_.emplace_back(sign, std::min(chance, 1.0));
      mean_ += sign / chance;
    }
    shift_ = int(std::bit_width(std::uint64_t(std::min(mean_, 1e15) / 16)));
  }

  void add(const Piece& piece) {
    const auto size = std::uint32_t(piece.cells.size());
    ends_.resize(size + 1);
    std::uint32_t* end = ends_.data();
    const std::uint8_t* symbols = piece.symbols;
    const unsigned all = all_;
    unsigned seen = seen_;
    // No branch here depends on the values. A gap has no state to wait for, and so is quicker.
    if (all == 1) {
      for (std::uint32_t i = 0; i < size; ++i) {
        *end = i;
        end += bit_of_[symbols[i]];
      }
    } else {
      for (std::uint32_t i = 0; i < size; ++i) {
        seen |= bit_of_[symbols[i]];
        *end = i;
        const auto is_done = unsigned(seen == all);
        end += is_done;
        seen &= is_done - 1;
      }
    }
    seen_ = seen;
    count({ends_.data(), end});
    start_ -= size;
  }

  // The number of waits in the input depends on their lengths, which would bias a test of them all.
  // So only the first n are judged, where n follows from the input's length alone. count() keeps a
  // snapshot of the histogram at each possible n.
  void judge(std::uint64_t values, Sheet& sheet) const {
    const double expected = double(values) / mean_;
    std::size_t planned = 0;
    for (std::uint64_t mark = kFewestWaits; double(mark) <= expected - 3 * std::sqrt(expected);
         mark = next_mark(mark))
      ++planned;
    if (planned == 0) return;
    if (snapshots_.empty()) return sheet.add(label_, {.counts = "hardly any " + name_ + " ended"});
    const std::size_t used = std::min(planned, snapshots_.size());
    std::array<double, kWaitClasses> chances{};
    for (std::size_t i = 0; i < kWaitClasses; ++i) {
      const double longer = i + 1 < kWaitClasses ? survival((i + 1) << shift_) : 0;
      chances[i] = std::max(0.0, survival(i << shift_) - longer);
    }
    const TestResult result = histogram_test(
        {snapshots_[used - 1], chances, name_, "values", 1, std::uint64_t{1} << shift_, true});
    // A tenth of the false-alarm rate is shared among the smaller n, for a source with too few
    // waits.
    sheet.add(label_, bonferroni(used == planned ? 1 / 0.9 : 10 * double(planned), result));
  }

 private:
  using Lengths = std::array<std::uint64_t, kWaitClasses>;

  static std::uint64_t next_mark(std::uint64_t mark) { return mark + mark / 16 + 1; }

  void count(std::span<const std::uint32_t> ends) {
    std::int64_t start = start_;
    const int shift = shift_;
    while (!ends.empty()) {
      const auto part = ends.first(std::min<std::uint64_t>(ends.size(), mark_ - total_));
      for (const std::int64_t end : part) {
        ++lengths_[std::min<std::int64_t>((end - start) >> shift, kWaitClasses - 1)];
        start = end + 1;
      }
      ends = ends.subspan(part.size());
      total_ += part.size();
      if (total_ < mark_) break;
      snapshots_.push_back(lengths_);
      mark_ = next_mark(mark_);
    }
    start_ = start;
  }

  // The chance that a wait is longer, by inclusion and exclusion.
  [[nodiscard]] double survival(std::uint64_t length) const {
    if (length < std::uint64_t(std::popcount(all_))) return 1;
    double sum = 0;
    for (const auto& [sign, chance] : terms_) sum += sign * std::pow(1 - chance, double(length));
    return sum;
  }

  std::string label_;
  std::string name_;
  unsigned all_;
  std::array<std::uint8_t, kMostSymbols> bit_of_{};
  std::vector<std::pair<double, double>> terms_;  // The sign and chance of each set of classes.
  double mean_ = 0;
  int shift_ = 0;  // From a length to its class.

  unsigned seen_ = 0;
  std::int64_t start_ = 0;  // Where the current wait began, relative to the next piece.
  std::vector<std::uint32_t> ends_;
  Lengths lengths_{};
  std::uint64_t total_ = 0;
  std::uint64_t mark_ = kFewestWaits;
  std::vector<Lengths> snapshots_;
};

class WaitingTimes final : public Check {
 public:
  WaitingTimes(const Game& game, std::vector<Waits> waits)
      : Check(game), waits_(std::move(waits)) {}

  void add(const Piece& piece) override {
    for (Waits& waits : waits_) waits.add(piece);
  }
  void judge(Sheet& sheet) override {
    for (const Waits& waits : waits_) waits.judge(game_.trials, sheet);
  }

 private:
  std::vector<Waits> waits_;
};

std::vector<std::size_t> possible_classes(const Classes& classes) {
  std::vector<std::size_t> possible;
  for (std::size_t i = 0; i < classes.size(); ++i) {
    if (classes.chances[i] > 0) possible.push_back(i);
  }
  return possible;
}

}  // namespace

CheckPointer gaps(const Game& game) {
  if (game.has_draws()) return nullptr;
  std::vector<Waits> waits;
  const auto add_rarest_of = [&](std::size_t most, const char* label) {
    const Classes classes = game.symbols.merged(most);
    const std::size_t rarest = std::ranges::min(possible_classes(classes), {},
                                                [&](std::size_t i) { return classes.chances[i]; });
    waits.emplace_back(label, "waits for " + classes.name(rarest, game.law), classes,
                       std::span(&rarest, 1));
  };
  add_rarest_of(kMostSymbols, "rarest");
  if (game.symbols.size() > 8) add_rarest_of(4, "a quarter");
  return std::make_unique<WaitingTimes>(game, std::move(waits));
}

CheckPointer coupons(const Game& game) {
  if (game.has_draws()) return nullptr;
  const Classes classes = game.symbols.merged(8);
  const char* name = classes.size() == game.cells.size() ? "waits for every outcome"
                                                         : "waits for every group of outcomes";
  return std::make_unique<WaitingTimes>(
      game, std::vector{Waits("", name, classes, possible_classes(classes))});
}

}  // namespace bitassay::outcomes
