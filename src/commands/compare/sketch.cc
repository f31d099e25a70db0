#include "commands/compare/sketch.h"

#include <algorithm>
#include <bit>

#include "core/bits/words.h"

namespace bitassay::lots {
namespace {

constexpr std::uint64_t kLongestStart = 1 << 24;
constexpr std::uint64_t kStartBitsInAll = 1 << 27;
constexpr std::uint64_t kComparedBitsInAll = std::uint64_t{1} << 38;
constexpr std::size_t kAnchorsInAll = 1 << 20;
constexpr std::size_t kMostAnchors = 1 << 14;

}  // namespace

SketchSize::SketchSize(std::size_t sources)
    : start_bits(std::bit_floor(std::min({kLongestStart, kStartBitsInAll / sources,
                                          2 * kComparedBitsInAll / (sources * sources)}))),
      anchors(std::min(kMostAnchors, kAnchorsInAll / sources)) {}

SketchingSource::SketchingSource(Source& inner, SketchSize size, bool may_stop_early)
    : Tap(inner),
      size_(size),
      searches_start_only_(may_stop_early && inner.info.supply != Supply::kFile),
      sampler_(size.anchors, kShortestOverlap) {}

std::uint64_t SketchingSource::read(std::span<std::uint8_t> out) {
  const std::uint64_t bits = inner().read(out);
  if (info.notes != inner().info.notes) info.notes = inner().info.notes;
  if (info.read_as != inner().info.read_as) info.read_as = inner().info.read_as;
  for (std::size_t i = 0; i < info.parts.size(); ++i) {
    if (!info.parts[i].size) info.parts[i].size = inner().info.parts[i].size;
  }
  const std::uint64_t wanted = searches_start_only_ ? kLongestStart : size_.start_bits;
  const std::uint64_t kept = std::min(bits, wanted - start_bits_);
  start_.insert(start_.end(), out.begin(), out.begin() + std::ptrdiff_t(divide_up(kept, 8)));
  start_bits_ += kept;
  if (!searches_start_only_) sampler_.add(out, bits);
  return bits;
}

Sketch SketchingSource::finish(std::uint64_t tested_bits) {
  if (searches_start_only_) {
    start_bits_ = std::min(start_bits_, tested_bits);
    sampler_.add(start_, start_bits_);
  }
  BitVector bits;
  bits.assign(start_, 0, std::min(start_bits_, size_.start_bits));
  const BitView start = bits.view();
  Sketch sketch{{start.words(), start.words() + start.size() / 64}, sampler_.finish()};
  sketch.searched_bits = sampler_.bits();
  sketch.sure_length = sampler_.sure_length();
  return sketch;
}

}  // namespace bitassay::lots
