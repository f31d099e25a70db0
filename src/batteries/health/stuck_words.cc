#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "batteries/health/check.h"
#include "batteries/health/longest.h"
#include "batteries/health/trace.h"
#include "core/base/text.h"
#include "core/bits/words.h"
#include "core/kernels/echoes.h"
#include "core/stats/distributions.h"
#include "core/stats/findings.h"

// Stuck and ReadTwice. Whether a perfect source's bit equals the one a word earlier is a fair coin,
// independent of all the others.
namespace bitassay::health {
namespace {

// Narrow words match by chance so often that only those in step with the input are counted.
constexpr std::uint64_t kWidestAligned = 24;

// An echo is a stretch in which each bit equals the one a word earlier. find_echoes() sees those
// that cover a whole aligned group of bits, so this gives the largest group that fits in every
// word.
int group_for(std::uint64_t width) {
  if (width == 1) return 8;
  std::uint64_t group = 16;
  while (width < 2 * group - (width > kWidestAligned ? 1 : std::gcd(width, group))) group /= 2;
  return int(group);
}

struct WidthCounts {
  Longest echoes;
  std::uint64_t twice = 0;
};

struct StuckCounts : Counts {
  std::vector<WidthCounts> by_width;
  std::vector<kernels::Echo> equal_bits;  // As offsets in the piece.
  std::uint64_t origin = 0;
};

struct Larger {
  std::uint64_t operator()(std::uint64_t a, std::uint64_t b) const { return std::max(a, b); }
};

class StuckWords final : public Check {
 public:
  explicit StuckWords(int word_bits) {
    if (word_bits >= 7 && std::ranges::count(widths_, word_bits) == 0) widths_.push_back(word_bits);
    std::ranges::sort(widths_);
    totals_.resize(widths_.size());
  }

  [[nodiscard]] std::unique_ptr<Counts> count(const Piece& piece) const override {
    auto counts = std::make_unique<StuckCounts>();
    counts->origin = piece.origin;
    for (const std::uint64_t width : widths_) {
      auto& echoes =
          width == 1 ? counts->equal_bits : piece.scratch.workspace<std::vector<kernels::Echo>>();
      // A word early, for an echo that only its last few bits bring into this block.
      kernels::find_echoes(piece.bits, piece.first - std::min<std::uint64_t>(piece.first, 1), width,
                           group_for(width), echoes);
      WidthCounts& found = counts->by_width.emplace_back();
      for (const auto& [begin, end] : echoes) {
        if (end <= 64 * piece.first) continue;
        const Run run{{piece.origin + begin, piece.origin + end},
                      0,
                      piece.bits.word_at(begin) >> (64 - std::min<std::uint64_t>(width, 64))};
        found.echoes.add(run);
        found.twice += words_ending_after(piece.block.offset, run, width);
      }
    }
    return counts;
  }

  void add(const Block& /*block*/, Counts& counts) override {
    const auto& found = static_cast<StuckCounts&>(counts);
    for (std::size_t i = 0; i < totals_.size(); ++i) {
      totals_[i].echoes.append(found.by_width[i].echoes);
      totals_[i].twice += found.by_width[i].twice;
    }
    for (const auto& [begin, end] : found.equal_bits) {
      for (std::uint64_t at = begin; at < end; at += trace_.bucket_bits())
        trace_.add(found.origin + at, end - begin + 1);
    }
  }

  void judge(const Capture& capture, BatteryResult& result) override {
    for (std::size_t i = 0; i < widths_.size() && 2 * widths_[i] <= capture.bits; ++i) {
      result.rows.push_back(stuck(capture, widths_[i], totals_[i].echoes.longest));
      if (widths_[i] > 1) result.rows.push_back(read_twice(capture, widths_[i], totals_[i]));
    }
    if (!capture.may_be_plotted()) return;
    Plot plot{.name = "longest-run",
              .caption =
                  "The longest run of equal bits along the capture. Chance reaches the "
                  "dashed line in one capture of a hundred.",
              .x_label = "byte",
              .y_label = "bits",
              .guides = {std::round(std::log2(100 * double(capture.bits)))},
              .logarithmic_y = true};
    for (std::size_t i = 0; i < trace_.buckets().size(); ++i) {
      const std::uint64_t middle = (2 * i + 1) * trace_.bucket_bits() / 16;
      if (trace_.buckets()[i] > 0) plot.points.add(double(middle), double(trace_.buckets()[i]));
    }
    if (!plot.points.x.empty()) result.plots.push_back(std::move(plot));
  }

 private:
  // A wide word is counted once for each echo, when the echo first holds all of it.
  static std::uint64_t words_ending_after(std::uint64_t offset, const Run& run,
                                          std::uint64_t width) {
    if (width == 1) return 0;
    if (width > kWidestAligned)
      return std::uint64_t(run.size() >= width && run.begin + width > offset);
    const std::uint64_t first = std::max(divide_up(run.begin, width), offset / width);
    return run.end / width - std::min(run.end / width, first);
  }

  static std::string word_name(std::uint64_t width) {
    return width == 8 ? "byte" : fmt::format("{}-bit word", width);
  }

  static Evidence stuck(const Capture& capture, std::uint64_t width, const Run& echo) {
    Evidence row{.test = "Stuck", .label = width == 1 ? "bit" : word_name(width)};
    // A wide word that comes only twice is left to ReadTwice.
    if (echo.size() == 0 || (width >= 64 && echo.size() < 2 * width)) {
      row.counts = "no long run";
      return row;
    }
    row.place = {echo.begin - width, echo.end};
    const std::string from = capture.place(row.place->begin);
    row.log_p = stats::log_bonferroni(double(capture.bits - echo.size()),
                                      double(echo.size()) * std::log(capture.likelier_chance()));
    row.symptom = width == 1
                      ? fmt::format("the output is stuck at {} for {}, from {}", echo.value,
                                    count_of(row.place->size(), "bit"), from)
                      : fmt::format("the output is stuck: one {} comes {} times, from {}",
                                    word_name(width), with_commas(row.place->size() / width), from);
    row.counts = fmt::format("the longest run is {}, where chance gives about {:.0f}",
                             count_of(row.place->size(), "bit"),
                             std::log2(double(capture.bits)) + double(width) - 1);
    row.data = {{"bits", std::int64_t(row.place->size())}};
    return row;
  }

  static Evidence read_twice(const Capture& capture, std::uint64_t width,
                             const WidthCounts& found) {
    const double likelier = capture.likelier_chance();
    const double match = std::pow(1 - 2 * likelier * (1 - likelier), double(width));
    // An echo starts with a difference, unless it is at the very start, which counts as two trials.
    const auto [trials, chance] = width > kWidestAligned
                                      ? std::pair(capture.bits - 2 * width + 2, match / 2)
                                      : std::pair(capture.bits / width - 1, match);
    const Run& example = found.echoes.longest;
    const std::uint64_t begin = example.begin - std::min(example.begin, width);
    return {
        .test = "ReadTwice",
        .label = word_name(width),
        .log_p = stats::log_chernoff_bound(found.twice, trials, chance),
        .symptom =
            fmt::format("{}s are read twice, as at {}", word_name(width), capture.place(begin + 7)),
        .counts = fmt::format("{} the one before, where chance gives {}",
                              found.twice == 1 ? "1 equals" : with_commas(found.twice) + " equal",
                              stats::describe_mean(double(trials) * chance)),
        .place = Stretch{begin, example.end},
        .data = {{"count", std::int64_t(found.twice)}}};
  }

  std::vector<std::uint64_t> widths_{1, 8, 16, 24, 32, 64, 128};
  std::vector<WidthCounts> totals_;
  Trace<Larger> trace_;
};

}  // namespace

std::unique_ptr<Check> stuck_words(int word_bits) {
  return std::make_unique<StuckWords>(word_bits);
}

}  // namespace bitassay::health
