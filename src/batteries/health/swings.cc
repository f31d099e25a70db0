#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "batteries/common/stretch_sums.h"
#include "batteries/health/check.h"
#include "batteries/health/trace.h"
#include "core/base/text.h"
#include "core/kernels/ones.h"
#include "core/stats/distributions.h"

// Burst and Drift: the ones, and the changes from bit to bit, in stretches of every power of two
// from 256 bits up. Each stretch overlaps the next by half.
namespace bitassay::health {
namespace {

// A stretch counts as a burst if the input is at least this many times as long, and otherwise as
// drift.
constexpr std::uint64_t kBurstsInInput = 64;

constexpr std::size_t kStep = 128;  // Cells in the trace's smallest bucket.

struct CellCounts : Counts {
  StretchSums ones;
  StretchSums changes;
  std::vector<unsigned> ones_by_step;
  std::uint64_t bits = 0;
};

class Swings final : public Check {
 public:
  [[nodiscard]] std::unique_ptr<Counts> count(const Piece& piece) const override {
    auto counts = std::make_unique<CellCounts>();
    auto& scratch = piece.scratch.workspace<std::vector<std::uint64_t>>();
    counts->ones.add<std::uint8_t>(piece.ones, scratch);
    counts->changes.add<std::uint8_t>(piece.changes, scratch);
    counts->bits = kernels::kCellBits * piece.ones.size();
    for (std::size_t i = 0; i < piece.ones.size(); i += kStep) {
      const auto part = piece.ones.subspan(i, std::min(kStep, piece.ones.size() - i));
      counts->ones_by_step.push_back(std::accumulate(part.begin(), part.end(), 0U));
    }
    return counts;
  }

  void add(const Block& block, Counts& counts) override {
    const auto& cells = static_cast<CellCounts&>(counts);
    ones_.append(cells.ones);
    changes_.append(cells.changes);
    bits_ += cells.bits;
    for (std::size_t i = 0; i < cells.ones_by_step.size(); ++i)
      trace_.add(block.offset + i * kStep * kernels::kCellBits, cells.ones_by_step[i]);
  }

  void judge(const Capture& capture, BatteryResult& result) override {
    for (const bool is_burst : {true, false}) {
      judge(capture, ones_, "ones", is_burst, result);
      judge(capture, changes_, "changes", is_burst, result);
    }
    if (!capture.may_be_plotted()) return;
    const std::uint64_t size = trace_.bucket_bits();
    const double margin = 3 * 50 / std::sqrt(double(size));
    Plot plot{.name = "share-of-ones",
              .caption =
                  "The share of ones along the capture. The dashed lines are three standard "
                  "deviations from a half.",
              .x_label = "byte",
              .y_label = "% ones",
              .guides = {50 - margin, 50 + margin}};
    for (std::uint64_t i = 0; i * size + size / 2 <= bits_; ++i) {
      const std::uint64_t bits = std::min(size, bits_ - i * size);
      const std::uint64_t middle = (i * size + bits / 2) / 8;
      plot.points.add(double(middle), 100 * double(trace_.buckets()[i]) / double(bits));
    }
    result.plots.push_back(std::move(plot));
  }

 private:
  // Each length gets an equal share of the false-alarm rate, and divides it evenly among its
  // stretches and their two tails.
  void judge(const Capture& capture, const StretchSums& pyramid, const std::string& things,
             bool is_burst, BatteryResult& result) const {
    const double overall = double(pyramid.total) / double(std::max<std::uint64_t>(bits_, 1));
    Evidence row{.test = is_burst ? "Burst" : "Drift", .label = things, .log_p = HUGE_VAL};
    double scales = 0;
    for (std::size_t level = 0; level < pyramid.scales.size(); ++level) {
      const StretchScale& scale = pyramid.scales[level];
      const std::uint64_t size = 2 * kernels::kCellBits << level;
      if (scale.halves < 3 || is_burst != (size * kBurstsInInput <= bits_)) continue;
      ++scales;
      for (const bool high : {true, false}) {
        const std::uint64_t count = high ? scale.most : scale.fewest;
        const double log_p = std::log(2 * double(scale.halves - 1)) +
                             stats::log_chernoff_bound(high ? count : size - count, size,
                                                       std::max(0.5, high ? overall : 1 - overall));
        if (log_p >= row.log_p) continue;
        const std::uint64_t begin = (high ? scale.most_at : scale.fewest_at) * size / 2;
        row.log_p = log_p;
        row.place = {begin, begin + size};
        row.counts = fmt::format("the most uneven stretch has {} {} in {}", with_commas(count),
                                 things, count_of(size, "bit"));
        row.symptom = fmt::format(
            "{}: the {} from {} have {:.5g}% {}, against {:.5g}% in the whole",
            is_burst ? "a burst" : "drift", describe_length(size), capture.place(begin),
            100 * double(count) / double(size),
            things == "ones" ? things : "changes from one bit to the next", 100 * overall);
      }
    }
    if (scales == 0) return;
    row.log_p = stats::log_bonferroni(scales, row.log_p);
    result.rows.push_back(std::move(row));
  }

  StretchSums ones_;
  StretchSums changes_;
  std::uint64_t bits_ = 0;
  Trace<std::plus<>> trace_;
};

}  // namespace

std::unique_ptr<Check> swings(int /*word_bits*/) { return std::make_unique<Swings>(); }

}  // namespace bitassay::health
