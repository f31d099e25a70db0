#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "batteries/health/check.h"
#include "batteries/health/periodogram.h"
#include "core/base/text.h"
#include "core/kernels/ones.h"
#include "core/stats/distributions.h"

// Hum: a line in the spectrum. Each band is the spectrum of the counts of ones in cells of one
// size: 1, 8 and 128 bits, and then 16 times more each. For speed, the first two see only the start
// of each block.
namespace bitassay::health {
namespace {

constexpr std::size_t kBandsInBlock = 3;
constexpr std::size_t kBandRatio = 16;
constexpr std::size_t kLowestBin = 3;  // Slower swings are the next band's, or drift.

std::uint64_t cell_bits_of(std::size_t band) {
  return band < 2 ? 1 + 7 * band : kernels::kCellBits << 4 * (band - 2);
}

std::vector<double> coarser(std::span<const double> cells) {
  std::vector<double> sums(cells.size() / kBandRatio);
  for (std::size_t i = 0; i < sums.size(); ++i)
    sums[i] = std::reduce(&cells[i * kBandRatio], &cells[i * kBandRatio] + kBandRatio);
  return sums;
}

// A sum of fair signs is sub-Gaussian, so its power has at most an exponential's moments. This is
// Chernoff's bound for the mean of several.
double log_tail_of_power(double mean, std::uint64_t segments) {
  return mean <= 1 ? 0 : double(segments) * (1 - mean + std::log(mean));
}

// Correlated bits raise the whole spectrum, which is no hum. So a peak is measured from its
// surroundings, where they are above 1.
double floor_around(const Periodogram& spectrum, std::size_t bin) {
  constexpr std::size_t kReach = 16;
  std::vector<double> around;
  for (std::size_t k = bin - std::min(bin - 1, kReach);
       k <= bin + kReach && k < spectrum.powers.size(); ++k) {
    if (k + 2 < bin || k > bin + 2) around.push_back(spectrum.mean_power(k));
  }
  const auto middle = around.begin() + std::ssize(around) / 2;
  std::ranges::nth_element(around, middle);
  return std::max(1.0, *middle);
}

struct HumCounts : Counts {
  std::array<Periodogram, kBandsInBlock> bands;
  std::vector<double> next_cells;
};

struct HumSpace {
  PeriodogramMaker transform;
  std::vector<double> cells;
};

class Hum final : public Check {
 public:
  [[nodiscard]] std::unique_ptr<Counts> count(const Piece& piece) const override {
    auto counts = std::make_unique<HumCounts>();
    auto& [transform, cells] = piece.scratch.workspace<HumSpace>();
    cells.resize(std::min(piece.block.size, 2 * Periodogram::kSegment));
    for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = piece.bits[64 * piece.first + i];
    counts->bands[0] = transform(cells, cell_bits_of(0));
    cells.resize(std::min(piece.bytes.size(), 2 * Periodogram::kSegment));
    for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = kOnesInByte[piece.bytes[i]];
    counts->bands[1] = transform(cells, cell_bits_of(1));
    cells.assign(piece.ones.begin(), piece.ones.end());
    counts->bands[2] = transform(cells, cell_bits_of(2));
    counts->next_cells = coarser(cells);
    return counts;
  }

  void add(const Block& /*block*/, Counts& counts) override {
    const auto& found = static_cast<HumCounts&>(counts);
    for (std::size_t i = 0; i < kBandsInBlock; ++i) bands_[i].spectrum.merge(found.bands[i]);
    add_cells(kBandsInBlock, found.next_cells, false);
  }

  void judge(const Capture& capture, BatteryResult& result) override {
    add_cells(kBandsInBlock, {}, true);
    Plot plot{.name = "spectrum",
              .caption =
                  "The spectrum of the share of ones: the highest peak near each period, in "
                  "standard deviations above chance. Chance seldom passes the dashed line.",
              .x_label = "period in bits",
              .y_label = "peak",
              .guides = {kGuideHeight},
              .logarithmic_x = true};
    for (std::size_t band = 0; band < bands_.size(); ++band) {
      const Periodogram& spectrum = bands_[band].spectrum;
      if (spectrum.segments == 0) continue;
      result.rows.push_back(judge_band(capture, spectrum, cell_bits_of(band)));
      const bool is_last = band + 1 == bands_.size() || bands_[band + 1].spectrum.segments == 0;
      plot_band(spectrum, cell_bits_of(band),
                is_last ? HUGE_VAL : 4 * double(cell_bits_of(band + 1)), plot.points);
    }
    if (capture.may_be_plotted()) result.plots.push_back(std::move(plot));
  }

 private:
  static constexpr double kGuideHeight = 5;
  static constexpr std::array<double, 256> kOnesInByte = [] {
    std::array<double, 256> ones{};
    for (unsigned byte = 0; byte < 256; ++byte) ones[byte] = std::popcount(byte);
    return ones;
  }();

  struct Band {
    Periodogram spectrum;
    std::vector<double> waiting;
  };

  void add_cells(std::size_t band, std::vector<double> cells, bool is_end) {
    for (; !cells.empty() || (is_end && band < bands_.size()); ++band) {
      if (band == bands_.size()) bands_.emplace_back();
      auto& [spectrum, waiting] = bands_[band];
      waiting.insert(waiting.end(), cells.begin(), cells.end());
      if (waiting.size() < 2 * Periodogram::kSegment && !is_end) return;
      spectrum.merge(transform_(waiting, cell_bits_of(band)));
      cells = coarser(waiting);
      waiting.clear();
    }
  }

  static Evidence judge_band(const Capture& capture, const Periodogram& spectrum,
                             std::uint64_t cell_bits) {
    const auto& powers = spectrum.powers;
    std::size_t peak = kLowestBin;
    double height = 0;
    for (std::size_t k = kLowestBin; k < powers.size(); ++k) {
      if (spectrum.mean_power(k) <= height || powers[k] < powers[k - 1]) continue;
      const double above = spectrum.mean_power(k) / floor_around(spectrum, k);
      if (above > height) std::tie(peak, height) = std::pair(k, above);
    }
    // A line between two bins shares its amplitude between them.
    const auto amplitude = [&](std::size_t k) {
      return k < powers.size() ? std::sqrt(std::max(0.0, spectrum.mean_power(k) - 1)) : 0;
    };
    const double side = amplitude(peak + 1) > amplitude(peak - 1) ? 1 : -1;
    const double neighbour = std::max(amplitude(peak + 1), amplitude(peak - 1));
    const auto segment_bits = double(spectrum.segment() * cell_bits);
    const double period =
        segment_bits /
        (double(peak) + side * neighbour / std::max(1e-9, neighbour + amplitude(peak)));
    const double swing = std::hypot(amplitude(peak), neighbour) / std::sqrt(segment_bits);
    const double unit = std::pow(10, std::floor(std::log10(period)) - 2);
    return {.test = "Hum",
            .label = "periods from " + count_of(2 * cell_bits, "bit"),
            .log_p = stats::log_bonferroni(double(powers.size()),
                                           log_tail_of_power(height, spectrum.segments)),
            .symptom = fmt::format(
                "hum: the share of ones swings by about {:.2g}% with a period of about {} bits",
                100 * swing,
                period < 100 ? fmt::format("{:.3g}", period)
                             : with_commas(std::llround(std::round(period / unit) * unit))),
            .counts = fmt::format("the highest peak has {:.3g} times the power around it, over {}",
                                  height, count_of(spectrum.segments, "segment")),
            .place = capture.whole(),
            .data = {{"period_bits", period}}};
  }

  // Five points to an octave, up to the period where the next band takes over.
  static void plot_band(const Periodogram& spectrum, std::uint64_t cell_bits, double longest,
                        Series& points) {
    const auto segment_bits = double(spectrum.segment() * cell_bits);
    for (std::size_t end = spectrum.powers.size() / (cell_bits == 1 ? 1 : 2);
         end > kLowestBin && segment_bits / double(end) < longest;) {
      const std::size_t begin = std::max(kLowestBin, std::min(end - 1, end * 7 / 8));
      const auto* first = spectrum.powers.data();
      const std::size_t peak = std::max_element(first + begin, first + end) - first;
      points.add(segment_bits / double(peak),
                 std::sqrt(-2 * log_tail_of_power(spectrum.mean_power(peak), spectrum.segments)));
      end = begin;
    }
  }

  std::vector<Band> bands_ = std::vector<Band>(kBandsInBlock);
  PeriodogramMaker transform_;
};

}  // namespace

std::unique_ptr<Check> hum(int /*word_bits*/) { return std::make_unique<Hum>(); }

}  // namespace bitassay::health
