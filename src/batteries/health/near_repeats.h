#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "batteries/health/longest.h"
#include "batteries/health/pattern_store.h"
#include "bitassay/battery.h"
#include "core/kernels/echoes.h"

namespace bitassay::health {

// Any stretch this long holds a minimizer (see kernels/echoes.h) and the whole pattern that starts
// there.
inline constexpr std::size_t kSureBytes = kernels::kMinimizerWindow + Pattern::kBytes - 1;

// Finds the stretches of a block that repeat something in it or in its lookbehind, by a hash table
// of the pattern at every minimizer. A run's kind is its distance in bits. Each thread has one.
class NearRepeats {
 public:
  // Finds the repeats whose distance is a multiple of `step` bits, which divides 8. It also fills
  // `minimizers` with their offsets in the block's bytes.
  Longest find(const Block& block, int step, std::vector<std::uint32_t>& minimizers);

 private:
  // The bytes from `first` on, moved up by `shift` bits.
  struct View {
    std::span<const std::uint8_t> bytes;
    std::size_t first = 0;
    int shift = 0;
  };

  void find_patterns(std::span<const std::uint8_t> bytes, std::vector<std::uint32_t>& places);
  std::size_t build_table();
  void find_shifted(int shift);
  void follow_bucket(const View& view, std::size_t place, std::uint32_t tag, std::uint32_t entry);

  Block block_;
  std::span<const std::uint8_t> bytes_;
  std::span<const std::uint32_t> minimizers_;
  Longest found_;
  std::size_t covered_ = 0;  // Where in the view the last repeat found ends.

  // An entry is a minimizer's index plus 1, with more bits of its hash above that.
  int bucket_shift_ = 0;
  std::vector<std::uint32_t> latest_;      // The latest entry in each bucket.
  std::vector<std::uint32_t> earlier_;     // For each minimizer, the one before it in its bucket.
  std::vector<std::uint32_t> collisions_;  // The entries that have an earlier one.

  std::vector<std::uint8_t> scratch_;
  std::vector<std::uint8_t> shifted_;
  std::vector<std::uint32_t> shifted_places_;
};

}  // namespace bitassay::health
