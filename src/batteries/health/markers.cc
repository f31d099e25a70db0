#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "batteries/health/check.h"
#include "core/base/text.h"
#include "core/kernels/frames.h"
#include "core/stats/distributions.h"

// Marker: a sync byte or a frame counter that was left in the data. A few frames are proof enough,
// so every period is tried at the start of a block now and then.
namespace bitassay::health {
namespace {

constexpr std::uint64_t kBlocksBetweenSearches = 32;
constexpr std::uint64_t kFewestFrames = 5;
constexpr std::uint64_t kSureFrames = 12;

struct Marker : Counts {
  double places_tried = 0;
  std::uint64_t frames = 0;
  std::uint64_t offset = 0;  // In bytes, as is the period.
  std::uint64_t period = 0;
  std::uint8_t value = 0;
  std::uint8_t step = 0;
};

class Markers final : public Check {
 public:
  [[nodiscard]] std::unique_ptr<Counts> count(const Piece& piece) const override {
    const auto bytes = piece.bytes;
    if (piece.index % kBlocksBetweenSearches != 0 && !std::has_single_bit(piece.index) &&
        bytes.size() == kBlockBytes)
      return nullptr;
    auto best = std::make_unique<Marker>();
    const std::size_t longest = std::min(kernels::kLongestFrame, bytes.size() / kFewestFrames);
    best->places_tried = double(longest) * double(longest + 1) / 2;
    // A marker shows at every multiple of its period too, so the search ends at the first that
    // lasts kSureFrames.
    for (std::size_t period = 1; period <= longest && best->frames < kSureFrames; ++period) {
      for (auto at = kernels::find_steady_byte(bytes, period, 0); at && best->frames < kSureFrames;
           at = kernels::find_steady_byte(bytes, period, *at + 1)) {
        const std::uint8_t step = bytes[*at + period] - bytes[*at];
        std::uint64_t frames = 2;
        for (std::size_t i = *at + 2 * period;
             i < bytes.size() && std::uint8_t(bytes[i] - bytes[i - period]) == step; i += period)
          ++frames;
        if (frames <= best->frames) continue;
        std::tie(best->frames, best->offset, best->period, best->value, best->step) =
            std::tuple(frames, piece.block.offset / 8 + *at, period, bytes[*at], step);
      }
    }
    return best;
  }

  void add(const Block& /*block*/, Counts& counts) override {
    const auto& found = static_cast<Marker&>(counts);
    const double places_tried = best_.places_tried + found.places_tried;
    if (found.frames > best_.frames) best_ = found;
    best_.places_tried = places_tried;
  }

  // The first two frames fix the value and the step, and each further one matches by chance 1/256.
  void judge(const Capture& capture, BatteryResult& result) override {
    if (best_.places_tried == 0) return;
    Evidence& row = result.rows.emplace_back(Evidence{.test = "Marker"});
    row.counts = "no byte is steady for long";
    if (best_.frames < kFewestFrames) return;
    row.log_p = stats::log_bonferroni(
        best_.places_tried, 8 * double(best_.frames - 2) * std::log(capture.likelier_chance()));
    row.symptom = fmt::format(
        "{} with a period of {}, as from {}",
        best_.step == 0
            ? fmt::format("a constant byte, 0x{:02X}, comes", best_.value)
            : fmt::format("a counter byte, in steps of {}, comes", int(std::int8_t(best_.step))),
        count_of(best_.period, "byte"), capture.place(8 * best_.offset));
    row.counts = fmt::format("it is steady for {} running", count_of(best_.frames, "frame"));
    row.place = {8 * best_.offset, 8 * (best_.offset + (best_.frames - 1) * best_.period + 1)};
    row.data = {{"period_bits", std::int64_t(8 * best_.period)}};
  }

 private:
  Marker best_;
};

}  // namespace

std::unique_ptr<Check> markers(int /*word_bits*/) { return std::make_unique<Markers>(); }

}  // namespace bitassay::health
