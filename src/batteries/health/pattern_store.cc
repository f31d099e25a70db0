#include "batteries/health/pattern_store.h"

namespace bitassay::health {

PatternStore::PatternStore(std::size_t capacity) : capacity_(capacity) { rebuild(); }

std::optional<std::uint64_t> PatternStore::find(const Pattern& pattern) const {
  const std::uint64_t hash = pattern.hash();
  if (!may_hold(hash)) return std::nullopt;
  for (std::uint32_t at = buckets_[hash >> shift_]; at != 0; at = entries_[at - 1].next) {
    if (entries_[at - 1].pattern == pattern) return offsets_[at - 1];
  }
  return std::nullopt;
}

void PatternStore::add(const Pattern& pattern, std::uint64_t offset) {
  if (find(pattern)) return;
  entries_.push_back({pattern});
  offsets_.push_back(offset);
  link(entries_.size() - 1);
  if (entries_.size() <= 2 * buckets_.size() || 4 * buckets_.size() > capacity_) return;
  --shift_;
  // Pages that are only reserved cost nothing, and growing by copies would need half as much again.
  if (entries_.size() > capacity_ / 64) {
    entries_.reserve(capacity_);
    offsets_.reserve(capacity_);
    buckets_.reserve(capacity_ / 2);
    filter_.reserve(capacity_ / 4);
  }
  rebuild();
}

void PatternStore::keep_if(const std::function<bool(std::uint64_t)>& is_kept) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    if (!is_kept(offsets_[i])) continue;
    entries_[kept] = entries_[i];
    offsets_[kept++] = offsets_[i];
  }
  entries_.erase(entries_.begin() + std::ptrdiff_t(kept), entries_.end());
  offsets_.resize(kept);
  rebuild();
}

void PatternStore::link(std::uint32_t index) {
  const std::uint64_t hash = entries_[index].pattern.hash();
  entries_[index].next = buckets_[hash >> shift_];
  buckets_[hash >> shift_] = index + 1;
  filter_[hash >> (shift_ + 1)] |= filter_bits(hash);
}

void PatternStore::rebuild() {
  buckets_.assign(std::size_t{1} << (64 - shift_), 0);
  filter_.assign(buckets_.size() / 2, 0);
  for (std::uint32_t i = 0; i < entries_.size(); ++i) link(i);
}

}  // namespace bitassay::health
