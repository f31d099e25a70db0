#pragma once

#include <memory>

#include "core/base/sha256.h"

namespace bitassay::input {

// SHA-256 that can leave its work to the run's other threads. That costs a copy, so it pays only
// where reading is what those threads wait for.
class BackgroundHash {
 public:
  explicit BackgroundHash(Sha256 so_far = {});

  void allow_background() { allowed_ = true; }
  void add(std::span<const std::uint8_t> bytes);
  std::string finish();

 private:
  struct Backlog;

  void catch_up();

  std::shared_ptr<Backlog> backlog_;  // Tasks that find nothing left to do may outlive this.
  bool allowed_ = false;
};

}  // namespace bitassay::input
