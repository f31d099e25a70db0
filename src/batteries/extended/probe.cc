#include "batteries/extended/probe.h"

#include <algorithm>

namespace bitassay::extended {
namespace {

constexpr std::uint64_t kFirstUnpackedView = 100;  // Past those of the slices.

template <int kBits>
std::vector<std::uint8_t> slice_words(auto words, int depth) {
  constexpr std::size_t kInByte = 8 / kBits;
  std::vector<std::uint8_t> bytes(words.size / kInByte);
  std::size_t next = 0;
  for (std::uint8_t& byte : std::span(bytes)) {
    std::uint64_t joined = 0;
    for (std::size_t i = 0; i < kInByte; ++i)
      joined = joined << kBits | words[next++] << depth >> (64 - kBits);
    byte = joined;
  }
  return bytes;
}

std::vector<std::uint8_t> unpack_words(auto words, int depth, int bits, std::size_t unit) {
  std::vector<std::uint8_t> bytes(words.size * unit + 8);
  for (std::size_t i = 0; i < words.size; ++i)
    boost::endian::store_little_u64(&bytes[i * unit], words[i] << depth >> (64 - bits));
  bytes.resize(words.size * unit);
  return bytes;
}

}  // namespace

std::string View::label(const std::string& text) const {
  return is_slice() ? layout.label(text + " in " + field.name(layout)) : text;
}

std::vector<std::uint8_t> View::slice(Bytes bytes, std::uint64_t offset) const {
  const int depth = field.depth(layout);
  return with_words(bytes, offset, layout, [&](auto words) {
    return field.bits == 1   ? slice_words<1>(words, depth)
           : field.bits == 4 ? slice_words<4>(words, depth)
           : field.bits == 8 ? slice_words<8>(words, depth)
                             : unpack_words(words, depth, field.bits, unit());
  });
}

Bytes Piece::view(const View& view) {
  if (!view.is_slice()) return bytes;
  const auto [place, is_new] = sliced_.try_emplace(view.number);
  // Narrow words are many, so a block gives only as many of them as it has of 24 bits.
  const std::size_t most = kBlock / 8 * view.layout.width / 24;
  if (is_new) place->second = view.slice(bytes.first(std::min(bytes.size(), most)), offset);
  return place->second;
}

double among_looks(std::uint64_t bits, double log_p) {
  const auto blocks = double(divide_up(bits, kBlock));
  return among(std::has_single_bit(bits) ? 128 : 2 * blocks * (blocks + 1), log_p);
}

bool repeats_itself(Bytes head) {
  constexpr std::size_t kCompared = 32;
  return std::ranges::contains_subrange(head.first(head.size() - 1), head.last(kCompared));
}

Observation count_once(Counter& counter, Bytes head) {
  Sequence scratch;
  Piece piece({.size = 8 * head.size(), .bytes = head}, scratch);
  counter.count(piece);
  return counter.judge();
}

std::vector<Layout> Probes::likely_layouts() const {
  std::vector<Layout> likely = layouts;
  for (const Layout& layout : narrow_layouts) {
    if (layout.width == job.source.info.word_bits) likely.push_back(layout);
  }
  return likely;
}

View Probes::unpacked() const {
  return {kFirstUnpackedView, layouts.front(), {layouts.front().width}};
}

std::vector<View> Probes::regular_views() const {
  const Layout& layout = layouts.front();
  if (layout.is_regular()) return {View{}};
  const int bits = int(std::bit_floor(unsigned(layout.width)));
  return {{kFirstUnpackedView + 1, layout, {bits, false}},
          {kFirstUnpackedView + 2, layout, {bits, true}}};
}

std::vector<Layout> Probes::all_layouts() const {
  std::vector<Layout> all = layouts;
  all.append_range(narrow_layouts);
  return all;
}

std::vector<Layout> Probes::widest_layouts() const {
  std::vector<Layout> widest = layouts;
  std::erase_if(widest, [&](const Layout& one) { return one.width < layouts.back().width; });
  return widest;
}

std::vector<View> Probes::slices() const {
  std::vector<View> views;
  for (const Layout& layout : all_layouts()) {
    // Where the order of the bytes is in doubt, one order's high byte is the other's low byte.
    const bool is_second_order = !layout.name.empty() && !layout.swapped && layout.width > 8;
    if (is_second_order && layout.width == 16) continue;
    for (const int bits : {1, 4, 8}) {
      if (bits >= layout.width || (bits == 8 && is_second_order)) continue;
      for (const bool is_high : {false, true})
        views.push_back({views.size() + 1, layout, {bits, is_high}});
    }
  }
  return views;
}

std::span<const std::uint64_t> values_within(const ValueSample* kept, std::uint64_t bits,
                                             int word_bits) {
  if (kept == nullptr || kept->values.empty()) return {};
  const std::size_t count = bits / (word_bits > 0 ? word_bits : kept->type.width);
  return std::span(kept->values).first(std::min(kept->values.size(), count));
}

}  // namespace bitassay::extended
