#pragma once

#include <future>
#include <vector>

#include "core/base/sha256.h"

namespace bitassay::input {

// SHA-256 that can keep off the reading thread, when the run may use more than one. That costs a
// copy, so it pays only where reading is what the other threads wait for.
class BackgroundHash {
 public:
  explicit BackgroundHash(Sha256 so_far = {}) : hash_(std::move(so_far)) {}

  void allow_background() { allowed_ = true; }
  void add(std::span<const std::uint8_t> bytes);
  std::string finish();

 private:
  void wait();

  Sha256 hash_;
  bool allowed_ = false;
  std::vector<std::uint8_t> filling_;
  std::vector<std::uint8_t> hashing_;
  std::future<void> hashed_;  // Last, so that it is waited for before the rest is destroyed.
};

}  // namespace bitassay::input
