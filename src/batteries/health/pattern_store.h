#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <vector>

namespace bitassay::health {

// Twelve bytes of the input.
struct Pattern {
  static constexpr std::size_t kBytes = 12;

  explicit Pattern(const std::uint8_t* bytes) {
    std::memcpy(&head, bytes, sizeof head);
    std::memcpy(&tail, bytes + sizeof head, sizeof tail);
  }
  bool operator==(const Pattern&) const = default;
  // Its high bits are the well-mixed ones.
  [[nodiscard]] std::uint64_t hash() const {
    return (head ^ head >> 29 ^ std::uint64_t{tail} << 23) * 0x9E3779B97F4A7C15;
  }

  std::uint64_t head = 0;
  std::uint32_t tail = 0;
};

// Patterns with their bit offsets. Nearly every pattern looked for is absent, so a Bloom filter
// that fits the cache answers first.
class PatternStore {
 public:
  explicit PatternStore(std::size_t capacity);

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] bool may_hold(std::uint64_t hash) const {
    return (~filter_[hash >> (shift_ + 1)] & filter_bits(hash)) == 0;
  }
  // These two come ahead of may_hold() and add(), so that the cache misses of many patterns
  // overlap.
  void prefetch_filter(std::uint64_t hash) const {
    __builtin_prefetch(&filter_[hash >> (shift_ + 1)]);
  }
  void prefetch(std::uint64_t hash) const {
    prefetch_filter(hash);
    __builtin_prefetch(&buckets_[hash >> shift_]);
  }
  [[nodiscard]] std::optional<std::uint64_t> find(const Pattern& pattern) const;
  // A pattern that is already there keeps its first offset.
  void add(const Pattern& pattern, std::uint64_t offset);
  void keep_if(const std::function<bool(std::uint64_t offset)>& is_kept);

 private:
  struct Entry {
    [[no_unique_address]] Pattern pattern;  // So that `next` fills its padding.
    std::uint32_t next = 0;                 // In its bucket, from 1.
  };

  static std::uint64_t filter_bits(std::uint64_t hash) {
    return std::uint64_t{1} << (hash >> 38 & 63) | std::uint64_t{1} << (hash >> 32 & 63) |
           std::uint64_t{1} << (hash >> 26 & 63);
  }
  void link(std::uint32_t index);
  void rebuild();

  std::size_t capacity_;
  int shift_ = 56;
  std::vector<Entry> entries_;
  std::vector<std::uint64_t> offsets_;
  std::vector<std::uint32_t> buckets_;
  std::vector<std::uint64_t> filter_;
};

}  // namespace bitassay::health
