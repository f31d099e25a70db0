#include "batteries/health/near_repeats.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "batteries/health/check.h"

namespace bitassay::health {
namespace {

constexpr std::uint32_t kIndexMask = (1 << 19) - 1;
static_assert(2 * kBlockBytes <= kIndexMask + 1);

// Only input that is full of repeats makes a bucket longer.
constexpr int kMostTries = 64;

std::uint32_t tag_of(std::uint64_t hash) { return std::uint32_t(hash >> 8) & ~kIndexMask; }
std::uint32_t index_of(std::uint32_t entry) { return (entry & kIndexMask) - 1; }

}  // namespace

Longest NearRepeats::find(const Block& block, int step, std::vector<std::uint32_t>& minimizers) {
  block_ = block;
  bytes_ = block.bytes.first((block.start + block.size) / 8);
  find_patterns(bytes_, minimizers);
  minimizers_ = minimizers;
  found_ = {};
  covered_ = 0;
  const std::size_t collisions = build_table();
  for (const std::uint32_t entry : std::span(collisions_).first(collisions)) {
    const std::uint32_t index = index_of(entry);
    follow_bucket({bytes_}, minimizers_[index], entry & ~kIndexMask, earlier_[index]);
  }
  for (int shift = step; shift < 8 && !bytes_.empty(); shift += step) find_shifted(shift);
  return found_;
}

void NearRepeats::find_patterns(std::span<const std::uint8_t> bytes,
                                std::vector<std::uint32_t>& places) {
  kernels::find_minimizers(bytes, scratch_, places);
  while (!places.empty() && places.back() + Pattern::kBytes > bytes.size()) places.pop_back();
}

// This loop has no unpredictable branch. It lists the few entries whose bucket was already in use,
// and only those go to the slower follow_bucket(). Returns their number.
std::size_t NearRepeats::build_table() {
  const std::span<const std::uint32_t> places = minimizers_;
  latest_.assign(std::bit_ceil(2 * std::min<std::size_t>(places.size(), 60'000) + 2), 0);
  earlier_.resize(places.size());
  collisions_.resize(places.size());
  const int shift = bucket_shift_ = 64 - std::countr_zero(latest_.size());
  std::size_t collisions = 0;
  for (std::uint32_t i = 0; i < places.size(); ++i) {
    const std::uint64_t hash = Pattern(&bytes_[places[i]]).hash();
    const std::uint32_t entry = tag_of(hash) | (i + 1);
    const std::uint32_t before = std::exchange(latest_[hash >> shift], entry);
    earlier_[i] = before;
    collisions_[collisions] = entry;
    collisions += std::size_t(before != 0);
  }
  return collisions;
}

void NearRepeats::find_shifted(int shift) {
  const std::size_t own = block_.start / 8;
  const std::size_t first = own - std::min(own, 2 * kSureBytes);
  shifted_.resize(bytes_.size() - 1 - first);
  const std::uint8_t* __restrict from = &bytes_[first];
  std::uint8_t* __restrict to = shifted_.data();
  for (std::size_t i = 0, size = shifted_.size(); i < size; ++i)
    to[i] = from[i] << shift | from[i + 1] >> (8 - shift);
  find_patterns(shifted_, shifted_places_);
  covered_ = 0;
  for (const std::uint32_t place : shifted_places_) {
    const std::uint64_t hash = Pattern(&shifted_[place]).hash();
    follow_bucket({shifted_, first, shift}, place, tag_of(hash), latest_[hash >> bucket_shift_]);
  }
}

void NearRepeats::follow_bucket(const View& view, std::size_t place, std::uint32_t tag,
                                std::uint32_t entry) {
  if (place + Pattern::kBytes <= covered_) return;
  for (int tries = 0; entry != 0 && tries < kMostTries;
       entry = earlier_[index_of(entry)], ++tries) {
    if ((entry & ~kIndexMask) != tag) continue;
    const std::size_t earlier = minimizers_[index_of(entry)];
    if (earlier > view.first + place || Pattern(&bytes_[earlier]) != Pattern(&view.bytes[place]))
      continue;
    std::size_t back = 0;
    while (back < std::min(place, earlier) &&
           view.bytes[place - back - 1] == bytes_[earlier - back - 1])
      ++back;
    const auto rest = view.bytes.subspan(place);
    covered_ =
        place + (std::mismatch(rest.begin(), rest.end(), &bytes_[earlier]).first - rest.begin());
    const std::uint64_t origin = block_.offset - block_.start + 8 * view.first + view.shift;
    const Run run{{origin + 8 * (place - back), origin + 8 * covered_},
                  8 * (view.first + place - earlier) + view.shift};
    if (run.end > block_.offset) found_.add(run);
    return;
  }
}

}  // namespace bitassay::health
