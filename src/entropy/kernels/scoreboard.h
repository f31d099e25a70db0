#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "entropy/predictors.h"
#include "entropy/streak.h"

namespace bitassay::entropy {

// Follows the best of several sub-predictors, called players here. At each step the leader's guess
// counts. Then each one that was right gains a point, in turn, and takes the lead if it has at
// least the leader's score.
struct Scoreboard {
  static constexpr std::size_t kMostPlayers = 128;

  // Guesses are made at offsets in [begin, end).
  std::uint64_t begin;
  std::uint64_t end;
  std::array<std::uint32_t, kMostPlayers> scores{};
  std::size_t leader = 0;
  std::uint64_t correct = 0;
  Streak streak{};

  // Plays the 64 steps from `first`, which are the bits of each player's word from the highest
  // down. A `silent` player makes no guess. That is not a right guess, but in NIST's tool it does
  // not end a run of them.
  void play(std::uint64_t first, std::span<const std::uint64_t> right,
            std::span<const std::uint64_t> silent = {});

  [[nodiscard]] Prediction prediction(std::uint64_t name_of_leader) const {
    return {end - begin, correct, streak.longest, streak.last_of_longest, name_of_leader};
  }
};

}  // namespace bitassay::entropy
