#include <fmt/format.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <ranges>

#include "batteries/health/check.h"
#include "batteries/health/longest.h"
#include "batteries/health/near_repeats.h"
#include "batteries/health/pattern_store.h"
#include "core/base/text.h"
#include "core/kernels/echoes.h"
#include "core/stats/distributions.h"

// Repeat. The 12-byte pattern at every minimizer is looked for among all those of its own block and
// the lookbehind, and among a sample of all earlier ones. A run's kind is its distance in bits.
namespace bitassay::health {
namespace {

// The sample has one pattern from each cell. Every second cell gives a byte-aligned one, and the
// rest take turns at the seven other bit shifts, so that 4 KiB holds a pattern at every shift.
constexpr std::uint64_t kCellBytes = 256;
constexpr std::uint64_t kCellsInCycle = 14;
// A capture often starts at power-up, so its start is sampled in full.
constexpr std::uint64_t kStartBytes = 2048;
constexpr std::size_t kMostSampled = (1 << 19) + kStartBytes;
// Blocks are looked up in order, so each is shared among this many threads where they are idle.
constexpr std::size_t kShares = 8;

struct SampledPattern {
  Pattern pattern;
  std::uint64_t offset;
  std::uint64_t cell;
};

// The place in the cell varies, so that no period of the input hides from the sample.
SampledPattern pattern_of_cell(const Block& block, std::uint64_t cell) {
  const std::uint64_t origin = (block.offset - block.start) / 8;
  const std::uint64_t scrambled = (cell ^ cell >> 7) * 0x9E3779B97F4A7C15;
  const std::uint64_t start = cell * kCellBytes + (scrambled >> 56) - kSureBytes;
  const int shift = cell % 2 == 0 ? 0 : int(cell % kCellsInCycle / 2 + 1);
  const std::uint8_t* from = &block.bytes[start - origin];
  std::array<std::uint8_t, kSureBytes> shifted{};
  for (std::size_t i = 0; i < kSureBytes; ++i)
    shifted[i] = from[i] << shift | from[i + 1] >> (8 - shift);
  std::size_t least = SIZE_MAX;  // The byte, and then its place.
  for (std::size_t i = 0; i < kernels::kMinimizerWindow; ++i)
    least = std::min(least, std::size_t{shifted[i]} << 8 | i);
  return {Pattern(&shifted[least & 255]), 8 * (start + (least & 255)) + shift, cell};
}

struct RepeatCounts : Counts {
  std::vector<SampledPattern> cells;
  std::vector<std::uint32_t> minimizers;  // In the block's bytes, with its lookbehind.
  Longest near;
};

class Repeats final : public Check {
 public:
  // Copied samples lie a whole number of samples apart, which may be no whole number of bytes.
  explicit Repeats(int word_bits) : step_(std::gcd(word_bits, 8)) {}

  [[nodiscard]] std::unique_ptr<Counts> count(const Piece& piece) const override {
    auto counts = std::make_unique<RepeatCounts>();
    counts->near =
        piece.scratch.workspace<NearRepeats>().find(piece.block, step_, counts->minimizers);
    const Block& block = piece.block;
    const std::uint64_t first = std::max<std::uint64_t>(block.offset / 8 / kCellBytes, 1);
    const std::uint64_t end = (block.offset + block.size) / 8 / kCellBytes;
    counts->cells.reserve(kBlockBytes / kCellBytes);
    for (std::uint64_t cell = first; cell < end; ++cell)
      counts->cells.push_back(pattern_of_cell(block, cell));
    return counts;
  }

  void add(const Block& block, Counts& counts) override {
    const auto& found = static_cast<RepeatCounts&>(counts);
    near_.append(found.near);
    for (const std::uint32_t place : found.minimizers) {
      if (block.offset > 0 || place >= kStartBytes) break;
      sample_.add(Pattern(&block.bytes[place]), 8 * std::uint64_t{place});
    }
    add_to_sample(found.cells);
    find_distant(block, found.minimizers);
  }

  // Two stretches of a perfect source, overlapping or not, match with chance 1/2 for each bit. Of a
  // distant repeat only one pattern is sure to match, since the bits between were not kept.
  void judge(const Capture& capture, BatteryResult& result) override {
    if (capture.bits < 16 * Pattern::kBytes) return;
    const double per_bit = std::log(capture.likelier_chance());
    const double bytes = double(capture.bits) / 8;
    const auto weigh = [&](const Longest& found, double partners, std::uint64_t sure_bits) {
      return found.count == 0
                 ? 0
                 : stats::log_bonferroni(2 * bytes * partners, double(sure_bits) * per_bit);
    };
    const double near =
        weigh(near_, std::min(bytes, 2.0 * kBlockBytes) * 8 / step_, near_.longest.size());
    const double far =
        weigh(far_, kernels::kMinimizerWindow * double(kMostSampled), 8 * Pattern::kBytes);
    Evidence& row =
        result.rows.emplace_back(Evidence{.test = "Repeat", .log_p = std::min(near, far)});
    const std::uint64_t count = std::max(near_.count, far_.count);
    row.counts = count == 0
                     ? "no repeat of 12 bytes was found"
                     : fmt::format("{} found", count == 1 ? "1 repeat was"
                                                          : with_commas(count) + " repeats were");
    row.data = {{"count", std::int64_t(count)}};
    if (count == 0) return;
    const bool is_near = near_.longest.size() >= far_.longest.size();
    const Run& run = is_near ? near_.longest : far_.longest;
    row.place = run;
    row.symptom =
        fmt::format("{}{} at {} repeat those at {}, {} earlier", is_near ? "the " : "about ",
                    describe_length(run.size()), capture.place(run.begin),
                    capture.place(run.begin - run.kind), describe_length(run.kind));
    if (count > 1)
      row.symptom += fmt::format("; there are {} such repeats or more", with_commas(count));
  }

 private:
  // Past the store's capacity, only every second cycle of cells is kept, then every fourth.
  [[nodiscard]] bool is_sampled(std::uint64_t cell) const {
    return (cell / kCellsInCycle & (thinning_ - 1)) == 0;
  }

  void add_to_sample(std::span<const SampledPattern> cells) {
    constexpr std::size_t kAhead = 16;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (i + kAhead < cells.size()) sample_.prefetch(cells[i + kAhead].pattern.hash());
      if (!is_sampled(cells[i].cell)) continue;
      sample_.add(cells[i].pattern, cells[i].offset);
      if (sample_.size() < kMostSampled) continue;
      thinning_ *= 2;
      sample_.keep_if([&](std::uint64_t offset) { return is_sampled(offset / 8 / kCellBytes); });
    }
  }

  void look_up(const Block& block, std::span<const std::uint32_t> places,
               std::vector<Run>& matches) const {
    matches.clear();
    std::array<std::uint64_t, 256> hashes{};
    for (std::size_t count = 0; !places.empty(); places = places.subspan(count)) {
      count = std::min(hashes.size(), places.size());
      for (std::size_t i = 0; i < count; ++i)
        sample_.prefetch_filter(hashes[i] = Pattern(&block.bytes[places[i]]).hash());
      for (std::size_t i = 0; i < count; ++i) {
        if (!sample_.may_hold(hashes[i])) continue;
        const std::uint64_t offset = block.offset - block.start + 8 * std::uint64_t{places[i]};
        const std::optional<std::uint64_t> earlier = sample_.find(Pattern(&block.bytes[places[i]]));
        if (earlier && *earlier < offset)
          matches.push_back({{offset, offset + 8 * Pattern::kBytes}, offset - *earlier});
      }
    }
  }

  // Matches in a row at one distance are one repeat.
  void find_distant(const Block& block, std::span<const std::uint32_t> minimizers) {
    const std::span own(std::ranges::lower_bound(
                            minimizers, block.start / 8 - std::min(block.start / 8, kSureBytes)),
                        minimizers.end());
    const auto look_up_share = [&](std::size_t share) {
      const std::size_t first = own.size() * share / kShares;
      look_up(block, own.subspan(first, own.size() * (share + 1) / kShares - first),
              matches_[share]);
    };
    // Isolated, or this thread could take up another block's tests while all wait for it.
    tbb::this_task_arena::isolate(
        [&] { tbb::parallel_for(std::size_t{0}, kShares, look_up_share); });
    for (Run run : std::views::join(matches_)) {
      if (run.begin < far_.last.end) continue;
      if (far_.count > 0 && far_.last.kind == run.kind) {
        run.begin = far_.last.begin;
        --far_.count;
      }
      far_.add(run);
    }
  }

  int step_;
  Longest near_;
  Longest far_;
  PatternStore sample_{kMostSampled};
  std::uint64_t thinning_ = 1;
  // For each share of a block's minimizers: the repeats that they start.
  std::array<std::vector<Run>, kShares> matches_;
};

}  // namespace

std::unique_ptr<Check> repeats(int word_bits) { return std::make_unique<Repeats>(word_bits); }

}  // namespace bitassay::health
