#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>
#include <set>

#include "batteries/extended/places.h"
#include "batteries/extended/probe.h"
#include "core/base/text.h"
#include "core/kernels/unit_weights.h"
#include "core/stats/distributions.h"

// Where the words are a hash or a cipher of a counter, those a power of two apart come from inputs
// that differ in few bits, so their difference shows a poor avalanche. The newest word in each
// difference is fresh, which makes the differences of a perfect source perfect too.
namespace bitassay::extended {
namespace {

constexpr std::size_t kLongestLagInBlock = kBlock / 16;  // In bytes.
constexpr std::size_t kLongestLag = kHead / 32;

constexpr const char* kPoorAvalanche =
    "words a fixed distance apart are alike, as from a weakly hashed counter, a cipher with too "
    "few "
    "rounds or related streams";

// With `across`, it is the difference between two differences that far apart. That takes away a
// constant by which neighbouring lanes differ.
struct Lag {
  std::size_t distance = 0;
  std::size_t across = 0;
  auto operator<=>(const Lag&) const = default;

  [[nodiscard]] std::size_t reach() const { return distance + across; }
  [[nodiscard]] std::string name(std::string_view unit) const {
    return count_of(distance, unit) + " apart" +
           (across == 0 ? "" : ", and again " + count_of(across, unit) + " apart");
  }
};

void xor_into(std::span<std::uint8_t> out, const std::uint8_t* a, const std::uint8_t* b) {
  std::transform(a, a + out.size(), b, out.begin(), std::bit_xor<>());
}

std::vector<double> chances_of_weights() {
  std::vector<double> chances{0x1p-64};
  for (int ones = 1; ones <= 64; ++ones) chances.push_back(chances.back() * (65 - ones) / ones);
  return chances;
}

// The XORs: their ones at each place, the parities of their pairs of bits, and their weights.
// At a distance of 0 these are counted in the input itself.
class LaggedXors final : public Counter {
 public:
  LaggedXors(View view, Lag lag) : view_(std::move(view)), lag_(lag) {}

  void count(Piece& piece) override {
    constexpr std::size_t kBytesPaired = 16 << 10;
    constexpr std::size_t kBytesWeighed = 64 << 10;
    const Bytes bytes = piece.view(view_);
    if (bytes.size() < lag_.reach() + kernels::kRowBytes) return;
    auto& xors = piece.scratch.workspace<std::vector<std::uint8_t>>();
    xors.resize(std::min(bytes.size() - lag_.distance, kLongestLagInBlock + lag_.across));
    lag_.distance == 0 ? void(std::ranges::copy(bytes.first(xors.size()), xors.begin()))
                       : xor_into(xors, bytes.data(), &bytes[lag_.distance]);
    const std::span used = std::span(xors).first(xors.size() - lag_.across);
    if (lag_.across > 0) xor_into(used, used.data(), &xors[lag_.across]);
    places_.count(used);
    count_pairs(used.first(std::min(used.size(), kBytesPaired)));
    auto& weights = piece.scratch.workspace<std::vector<std::uint32_t>>();
    kernels::weigh_units(used.first(std::min(used.size(), kBytesWeighed)), 8, weights);
    for (const std::uint32_t weight : weights) ++weights_[weight];
  }

  [[nodiscard]] Observation judge() const override {
    if (paired_words_ == 0) return {};
    Surprise most = places_.judge();
    most.keep_stronger(judge_pairs());
    most.keep_stronger(judge_weights());
    if (lag_.distance == 0)
      return {among(3, most.log_p), view_.label("no lag"),
              "the bits of one word are biased, or depend on one another", most.counts};
    return {among(3, most.log_p), view_.label("XORs " + lag_.name("byte")), kPoorAvalanche,
            most.counts};
  }

  void transfer(Archive& archive) override {
    archive(places_, odd_pairs_, paired_words_, weights_);
  }

 private:
  static constexpr int kRotations = 32;

  // A hash that ends in a shift and an XOR hides its weak bits in such pairs.
  void count_pairs(Bytes xors) {
    for (int rotation = 1; rotation <= kRotations; ++rotation) {
      kernels::PlaceCounts odd{};
      kernels::count_places(xors, rotation, odd);
      for (std::size_t word = 0; word < odd.size(); word += 64) {
        for (std::size_t bit = 0; bit < 64; ++bit)
          odd_pairs_[64 * (rotation - 1) + bit] += odd[word + bit];
      }
    }
    paired_words_ += xors.size() / kernels::kRowBytes * 8;
  }

  [[nodiscard]] Surprise judge_pairs() const {
    const auto words = double(paired_words_);
    const auto excess = [&](std::uint64_t odd) { return std::abs(2 * double(odd) - words); };
    const std::size_t pair = std::ranges::max_element(odd_pairs_, {}, excess) - odd_pairs_.begin();
    return {
        among(double(odd_pairs_.size()), log_p_of_coins(excess(odd_pairs_[pair]), words)),
        fmt::format("bits {} and {} of 8 bytes, from the low bit of the first, differ in {} of {}",
                    pair % 64, (pair + pair / 64 + 1) % 64, with_commas(odd_pairs_[pair]),
                    with_commas(paired_words_))};
  }

  // Each weight alone, and all that lie far out on either side, which shows a wrong variance.
  [[nodiscard]] Surprise judge_weights() const {
    static const std::vector<double> kChances = chances_of_weights();
    const auto counts = weights_ | std::ranges::to<std::vector<double>>();
    std::array<double, 2> tiers{};
    std::array<double, 2> tier_chances{};
    for (int ones = 0; ones <= 64; ++ones) {
      tiers[std::size_t(std::abs(ones - 32) > 6)] += counts[ones];
      tier_chances[std::size_t(std::abs(ones - 32) > 6)] += kChances[ones];
    }
    const Surprise each = judge_classes(counts, kChances);
    const double far_out = (tiers[0] + tiers[1]) * tier_chances[1];
    Surprise most{log_p_of_hits(tiers[1], far_out),
                  describe_count(tiers[1], far_out, "have under 26 or over 38 ones in 64")};
    most.keep_stronger({each.log_p, (each.cell <= 64 ? fmt::format("{} ones in 64 come ", each.cell)
                                                     : "of their weights, ") +
                                        each.counts});
    return {among(2, most.log_p), most.counts};
  }

  View view_;
  Lag lag_;
  Places places_;
  std::array<std::uint64_t, std::size_t{64} * kRotations> odd_pairs_{};
  std::uint64_t paired_words_ = 0;
  std::array<std::uint64_t, 65> weights_{};
};

// The bytes of the words' arithmetic differences, from the top.
class LaggedSubtractions final : public Counter {
 public:
  LaggedSubtractions(Layout layout, Lag lag) : layout_(std::move(layout)), lag_(lag) {}

  void count(Piece& piece) override {
    constexpr std::size_t kMostDifferences = 2'048;
    piece.words(layout_, [&, lag = lag_, bytes = layout_.width / 8](auto words) {
      if (words.size <= lag.reach()) return;
      std::uint32_t* cells = table_.cells();
      for (std::size_t i = 0; i < std::min(words.size - lag.reach(), kMostDifferences); ++i) {
        std::uint64_t difference = words[i + lag.distance] - words[i];
        if (lag.across > 0) difference -= words[i + lag.reach()] - words[i + lag.across];
        for (int byte = 0; byte < bytes; ++byte, difference <<= 8)
          ++cells[byte << 8 | difference >> 56];
      }
    });
  }

  [[nodiscard]] Observation judge() const override {
    return observation_of(table_.judge(), layout_.label("differences " + lag_.name("word")),
                          kPoorAvalanche);
  }
  void transfer(Archive& archive) override { archive(table_); }

 private:
  Layout layout_;
  Lag lag_;
  CoinTable table_{11, 8};
};

// The XOR of 4, 8, 16 and so on successive blocks of a cipher. Over a counter's low bits, that of a
// function of low degree vanishes (Knudsen and Wagner's integrals).
class BlockSums final : public Counter {
 public:
  explicit BlockSums(std::size_t block) : block_(block) {}

  void count(Piece& piece) override {
    auto& sums = piece.scratch.workspace<std::vector<std::uint8_t>>();
    sums.assign_range(piece.bytes);
    for (Places& level : levels_) {
      const std::size_t size = sums.size() / (2 * block_) * block_;
      for (std::size_t i = 0; i < size; i += 8) {
        const std::uint8_t* first = &sums[i + (i & -block_)];
        boost::endian::store_little_u64(
            &sums[i],
            boost::endian::load_little_u64(first) ^ boost::endian::load_little_u64(first + block_));
      }
      sums.resize(size);
      level.count(sums);
    }
  }

  [[nodiscard]] Observation judge() const override {
    Observation seen;
    for (std::size_t level = 0; level < levels_.size(); ++level) {
      seen.keep_stronger(observation_of(
          levels_[level].judge(), fmt::format("XORs of {} blocks of {} bytes", 2 << level, block_),
          "successive blocks cancel, as those of a cipher with too few rounds do"));
    }
    seen.log_p = among(double(levels_.size()), seen.log_p);
    return seen;
  }
  void transfer(Archive& archive) override { archive(levels_); }

 private:
  std::size_t block_;
  std::array<Places, 12> levels_;
};

// In words, or in bytes if `unit` is the bytes of a word.
void add_lags(std::set<Lag>& lags, std::size_t unit, std::size_t lanes, std::size_t longest) {
  for (const std::size_t first : {std::size_t{1}, lanes}) {
    for (std::size_t distance = first * unit; distance <= longest; distance *= 2)
      lags.insert({distance});
  }
  lags.insert({3 * unit});
  if (lanes > 1) lags.insert({unit, lanes * unit});
}

// A lag too long for a block is tried once, on the start of the input.
template <class Kind>
void add_lagged(Probes& probes, Share share, std::size_t bytes, const auto& where, Lag lag) {
  if (bytes <= kLongestLagInBlock) return probes.add<Kind>(share, where, lag);
  probes.add_once<Kind>(8 * (bytes + kLongestLagInBlock), 0, where, lag);
}

}  // namespace

void add_lagged_differences(Probes& probes) {
  for (const View& view : probes.regular_views()) {
    std::set<Lag> lags{Lag{}};
    const std::size_t longest = view.is_slice() ? kLongestLagInBlock / 2 : kLongestLag;
    if (view.is_slice()) add_lags(lags, view.unit(), probes.lanes, longest);
    for (const Layout& layout : probes.likely_layouts()) {
      if (!view.is_slice() && layout.is_regular())
        add_lags(lags, layout.width / 8, probes.lanes, longest);
    }
    for (const Lag lag : lags)
      add_lagged<LaggedXors>(probes, {view.is_slice() ? 128U : 64U}, lag.reach(), view, lag);
  }
  for (const Layout& layout : probes.likely_layouts()) {
    std::set<Lag> lags;
    add_lags(lags, 1, probes.lanes, 8 * kLongestLag / layout.width);
    for (const Lag lag : lags)
      add_lagged<LaggedSubtractions>(probes, {128 * layout.rarity},
                                     divide_up(lag.reach() * layout.width, 8), layout, lag);
  }
  for (const std::size_t block : {8, 16, 32, 64}) probes.add<BlockSums>({128}, block);
}

}  // namespace bitassay::extended
