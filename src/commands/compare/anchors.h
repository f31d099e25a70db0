#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "bitassay/bits.h"

// A bounded sample of a stream, chosen by content, so that two streams with a stretch in common
// sample the same place in it, at whatever offset it lies. It looks at the changes between
// neighbouring bits, which a complement leaves alone.
//
// An anchor is a place where eight changes spell a fixed pattern. Its rank is a hash of what
// follows, and its reach is the distance between the nearest lower ranks on its two sides, which is
// endless if one side has none. Those of greatest reach are kept. The lowest anchor of a common
// stretch reaches over all of it in both streams, so both keep it if the stretch is longer than any
// reach that was dropped, or if it runs to an end of each. This is winnowing (Schleimer, Wilkerson
// and Aiken), over stretches that grow with the stream.
namespace bitassay::lots {

inline constexpr std::uint64_t kAnchorBits = 8 + 256 + 1;
// So many random bits hold no anchor less than once in a million.
inline constexpr std::uint64_t kShortestOverlap = 4096;

struct Anchor {
  std::array<std::uint64_t, 2> fingerprint{};  // Uniform if the 256 changes behind it are.
  std::uint64_t position = 0;
  bool starts_with_one = false;
};

class AnchorSampler {
 public:
  // It keeps at most `most` anchors, and none that only a stretch under `shortest` bits needs.
  AnchorSampler(std::size_t most, std::uint64_t shortest)
      : most_(most), dropped_reach_(shortest - kAnchorBits) {}

  // The next bits, packed. Only the last call may end within a byte.
  void add(std::span<const std::uint8_t> bytes, std::uint64_t bits);
  // Leaves out those that a dead or strongly biased source could share with another.
  std::vector<Anchor> finish();

  [[nodiscard]] std::uint64_t bits() const { return bits_; }
  // After finish(): a common stretch this long is sampled, if it holds an anchor at all.
  [[nodiscard]] std::uint64_t sure_length() const;

 private:
  struct Candidate {
    std::array<std::uint64_t, 4> changes;
    std::uint64_t rank;
    std::uint64_t position;
    std::uint64_t reach;
    bool starts_with_one;
  };

  void scan(bool is_last);
  void consider(std::uint64_t offset);
  void settle(Candidate candidate, std::uint64_t reach);
  void trim();

  std::size_t most_;
  std::uint64_t dropped_reach_;
  std::uint64_t bits_ = 0;
  std::uint64_t origin_ = 0;  // Of `pending_`, in bits.
  std::vector<std::uint8_t> pending_;
  BitVector piece_;
  std::vector<std::uint64_t> changes_;
  std::vector<Candidate> open_;  // With no lower rank after them yet, so their ranks rise.
  std::vector<Candidate> kept_;
};

}  // namespace bitassay::lots
