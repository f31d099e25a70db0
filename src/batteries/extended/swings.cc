#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "batteries/common/stretch_sums.h"
#include "batteries/extended/places.h"
#include "batteries/extended/probe.h"
#include "core/base/text.h"
#include "core/kernels/ones.h"
#include "core/kernels/short_fft.h"
#include "core/kernels/unit_weights.h"
#include "core/stats/distributions.h"

// The faults that only the whole of a long span shows, from counts so cheap that most see every
// block.
namespace bitassay::extended {
namespace {

constexpr std::uint64_t kSwingCellBytes = 256;

class BiasedPlaces final : public Counter {
 public:
  void count(Piece& piece) override { places_.count(piece.bytes); }
  [[nodiscard]] Observation judge() const override {
    return observation_of(places_.judge(), "ones by place",
                          "the bits, or one bit of each word, are biased");
  }
  void transfer(Archive& archive) override { archive(places_); }

 private:
  Places places_;
};

// Whether a bit differs from the one before it is a fair coin.
class BitChanges final : public Counter {
 public:
  void count(Piece& piece) override {
    if (piece.bytes.empty()) return;
    auto& bits = piece.scratch.workspace<BitVector>();
    bits.assign(piece.bytes, 0, 8 * piece.bytes.size());
    changes_ += kernels::count_transitions(bits.view());
    pairs_ += 8 * piece.bytes.size() - 1;
  }
  [[nodiscard]] Observation judge() const override {
    if (pairs_ == 0) return {};
    return {
        log_p_of_coins(2 * double(changes_) - double(pairs_), double(pairs_)), "changes",
        "neighbouring bits are correlated",
        describe_count(double(changes_), double(pairs_) / 2, "changes from one bit to the next")};
  }
  void transfer(Archive& archive) override { archive(changes_, pairs_); }

 private:
  std::uint64_t changes_ = 0;
  std::uint64_t pairs_ = 0;
};

// Blocks leave the ones of their cells, which are taken in order at each pause.
class ShareOfOnes final : public Counter {
 public:
  void count(Piece& piece) override {
    auto& weights = piece.scratch.workspace<std::vector<std::uint32_t>>();
    kernels::weigh_units(piece.bytes, kSwingCellBytes, weights);
    const std::size_t first = piece.offset / 8 / kSwingCellBytes - cells_done_;
    cells_.resize(std::max(cells_.size(), first + weights.size()));
    std::ranges::copy(weights, cells_.begin() + std::ptrdiff_t(first));
  }

  void pause(std::uint64_t bits, bool is_end) override {
    stretches_.add(std::span<const std::uint16_t>(cells_), scratch_);
    trace();
    cells_done_ += cells_.size();
    cells_.clear();
    Observation seen = observe_windows();
    if (std::has_single_bit(bits) && !is_end) seen.keep_stronger(observe_hum());
    seen.log_p = among_looks(bits, among(2, seen.log_p));
    seen_.keep_stronger(std::move(seen));
  }

  [[nodiscard]] Observation judge() const override { return seen_; }
  void transfer(Archive& archive) override {
    archive(cells_, cells_done_, stretches_.scales, stretches_.total, buckets_, halvings_, seen_);
  }

 private:
  static constexpr std::size_t kMostBuckets = 1 << 15;

  void trace() {
    const std::uint64_t end = cells_done_ + cells_.size();
    buckets_.resize(kMostBuckets);
    for (; end > kMostBuckets << halvings_; ++halvings_) {
      for (std::size_t i = 0; i < kMostBuckets; ++i)
        buckets_[i] = i < kMostBuckets / 2 ? buckets_[2 * i] + buckets_[2 * i + 1] : 0;
    }
    for (std::uint64_t cell = cells_done_; cell < end;) {
      const std::uint64_t bucket = cell >> halvings_;
      const std::uint64_t stop = std::min(end, (bucket + 1) << halvings_);
      buckets_[bucket] += std::reduce(&cells_[cell - cells_done_],
                                      cells_.data() + (stop - cells_done_), std::uint64_t{0});
      cell = stop;
    }
  }

  [[nodiscard]] Observation observe_windows() const {
    Observation seen;
    for (std::size_t level = 0; level < stretches_.scales.size(); ++level) {
      const StretchScale& scale = stretches_.scales[level];
      if (scale.halves < 2) continue;
      const std::uint64_t bytes = 2 * kSwingCellBytes << level;
      const bool is_high = scale.most + scale.fewest >= 8 * bytes;
      const std::uint64_t ones = is_high ? scale.most : scale.fewest;
      const double log_p =
          stats::log_chernoff_bound(is_high ? ones : 8 * bytes - ones, 8 * bytes, 0.5);
      seen.keep_stronger(
          {among(2 * double(scale.halves - 1), log_p), "ones in a stretch",
           "a stretch of the input has too many ones or zeros, as in a burst or a drift",
           fmt::format("the {} from byte {} have {:.6g}% ones", count_of(bytes, "byte"),
                       with_commas((is_high ? scale.most_at : scale.fewest_at) * bytes / 2),
                       100 * double(ones) / double(8 * bytes))});
    }
    seen.log_p = among(double(stretches_.scales.size()), seen.log_p);
    return seen;
  }

  // A Fourier coefficient of fair bits is sub-Gaussian, so its power x, whose mean is 1, has a tail
  // of at most x e^(1 - x).
  [[nodiscard]] Observation observe_hum() const {
    const std::size_t size = cells_done_ >> halvings_;
    const auto bytes = double(cells_done_ * kSwingCellBytes);
    std::vector<std::complex<double>> excess(size);
    for (std::size_t i = 0; i < size; ++i)
      excess[i] = 2 * double(buckets_[i]) - 8 * bytes / double(size);
    kernels::ShortFft transform;
    const auto bins = transform(excess).subspan(1, size / 2 - 1);
    const auto peak =
        std::ranges::max_element(bins, {}, [](std::complex<double> bin) { return std::norm(bin); });
    const double power = std::max(1.0, std::norm(*peak) / (8 * bytes));
    return {among(double(bins.size()), std::log(power) + 1 - power), "spectrum",
            "the share of ones swings with a fixed period, as with hum",
            fmt::format("a period of about {} has {:.0f} times the mean power",
                        count_of(std::llround(bytes / double(peak - bins.begin() + 1)), "byte"),
                        power)};
  }

  std::vector<std::uint16_t> cells_;  // Since the last pause.
  std::uint64_t cells_done_ = 0;
  StretchSums stretches_;
  std::vector<std::uint64_t> scratch_;
  std::vector<std::uint64_t> buckets_;  // The ones of all the input, in 2^halvings_ cells each.
  int halvings_ = 0;
  Observation seen_;
};

}  // namespace

void add_swings(Probes& probes) {
  probes.add<BiasedPlaces>({});
  probes.add<BitChanges>({8});
  probes.add<ShareOfOnes>({});
}

}  // namespace bitassay::extended
