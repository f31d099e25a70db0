#include "commands/compare/anchors.h"

#include <algorithm>
#include <bit>
#include <tuple>

#include "core/bits/words.h"

namespace bitassay::lots {
namespace {

constexpr unsigned kAnchorPattern = 0b00010111;  // It cannot overlap itself.
constexpr std::size_t kScannedBytes = 1 << 14;
constexpr std::uint64_t kEndless = UINT64_MAX;

// SplitMix64's finaliser, which is one to one.
std::uint64_t scramble(std::uint64_t word) {
  word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9;
  word = (word ^ word >> 27) * 0x94D049BB133111EB;
  return word ^ word >> 31;
}

// The 64 bits from `shift` on, for a shift below 64.
std::uint64_t funnel(std::uint64_t first, std::uint64_t second, unsigned shift) {
  return first << shift | second >> 1 >> (63 - shift);
}

// Whether two sources that share these 256 bits must be related. If 64 to 192 of them are set, no
// source of independent bits gives them with a chance above 2^-139, whatever its bias. A short
// period is ruled out too, since any device that is stuck on one word gives that.
bool is_distinctive(const std::array<std::uint64_t, 4>& changes) {
  int count = 0;
  for (const std::uint64_t word : changes) count += std::popcount(word);
  if (count < 64 || count > 192) return false;
  const __uint128_t head = __uint128_t{changes[0]} << 64 | changes[1];
  const __uint128_t tail = __uint128_t{changes[2]} << 64 | changes[3];
  for (int period = 1; period < 128; ++period) {
    if ((head << period | tail >> (128 - period)) == head ||
        (tail >> period | head << (128 - period)) == tail)
      return false;
  }
  return head != tail;
}

}  // namespace

void AnchorSampler::add(std::span<const std::uint8_t> bytes, std::uint64_t bits) {
  for (std::uint64_t done = 0; done < bits;) {
    const std::uint64_t count = std::min<std::uint64_t>(bits - done, 8 * kScannedBytes);
    const auto piece = bytes.subspan(done / 8, divide_up(count, 8));
    pending_.insert(pending_.end(), piece.begin(), piece.end());
    bits_ += count;
    done += count;
    if (pending_.size() >= kScannedBytes) scan(false);
  }
}

void AnchorSampler::scan(bool is_last) {
  const std::uint64_t size = bits_ - origin_;
  if (size < kAnchorBits) return;
  piece_.assign(pending_, 0, size);
  const BitView bits = piece_.view();
  changes_.assign(size / 64 + 3, 0);
  for (std::uint64_t i = 0; i <= size / 64; ++i)
    changes_[i] = bits.word(i) ^ bits.word_at(64 * i + (64 * i < size ? 1 : 0));
  const std::uint64_t places = size - kAnchorBits + 1;
  const std::uint64_t words = is_last ? divide_up(places, 64) : places / 64;
  for (std::uint64_t i = 0; i < words; ++i) {
    std::uint64_t matches = high_bits(places - 64 * i);
    for (unsigned k = 0; k < 8; ++k) {
      const std::uint64_t shifted = funnel(changes_[i], changes_[i + 1], k);
      matches &= (kAnchorPattern >> (7 - k) & 1) != 0 ? shifted : ~shifted;
    }
    while (matches != 0) {
      const int place = std::countl_zero(matches);
      matches &= low_bits(63 - place);
      consider(64 * i + place);
    }
  }
  if (is_last) return;
  pending_.erase(pending_.begin(), pending_.begin() + std::ptrdiff_t(8 * words));
  origin_ += 64 * words;
}

void AnchorSampler::consider(std::uint64_t offset) {
  Candidate next{{}, 0, origin_ + offset, 0, piece_.view()[offset]};
  const std::uint64_t* words = &changes_[(offset + 8) / 64];
  for (std::size_t i = 0; i < next.changes.size(); ++i)
    next.changes[i] = funnel(words[i], words[i + 1], (offset + 8) % 64);
  next.rank = scramble(next.changes[0]);
  while (!open_.empty() && open_.back().rank > next.rank) {
    const std::size_t below = open_.size() - 1;
    const std::uint64_t reach = below == 0 ? kEndless : next.position - open_[below - 1].position;
    if (reach > dropped_reach_) settle(open_.back(), reach);
    open_.pop_back();
  }
  if (open_.empty() || open_.back().rank != next.rank) open_.push_back(next);
}

void AnchorSampler::settle(Candidate candidate, std::uint64_t reach) {
  candidate.reach = reach;
  kept_.push_back(candidate);
  if (kept_.size() >= 2 * most_) trim();
}

void AnchorSampler::trim() {
  if (kept_.size() <= most_) return;
  const auto first_dropped = kept_.begin() + std::ptrdiff_t(most_);
  std::ranges::nth_element(kept_, first_dropped, std::greater(),
                           [](const Candidate& one) { return std::pair(one.reach, one.position); });
  dropped_reach_ = std::max(dropped_reach_, first_dropped->reach);
  kept_.erase(first_dropped, kept_.end());
}

std::vector<Anchor> AnchorSampler::finish() {
  scan(true);
  for (const Candidate& candidate : open_) settle(candidate, kEndless);
  trim();
  std::vector<Anchor> anchors;
  for (const auto& [changes, rank, position, reach, starts_with_one] : kept_) {
    if (!is_distinctive(changes)) continue;
    anchors.push_back({{changes[0] ^ scramble(changes[2]), changes[1] ^ scramble(changes[3])},
                       position,
                       starts_with_one});
  }
  return anchors;
}

std::uint64_t AnchorSampler::sure_length() const {
  return std::min(dropped_reach_, bits_) + kAnchorBits;
}

}  // namespace bitassay::lots
