#include "input/background_hash.h"

#include <oneapi/tbb/task_arena.h>

namespace bitassay::input {
namespace {

constexpr std::size_t kPiece = 1 << 20;  // Long enough to hash that starting a thread is nothing.

}  // namespace

void BackgroundHash::add(std::span<const std::uint8_t> bytes) {
  if (!allowed_ || tbb::this_task_arena::max_concurrency() == 1) {
    wait();
    hash_.add(filling_);
    filling_.clear();
    hash_.add(bytes);
    return;
  }
  filling_.insert(filling_.end(), bytes.begin(), bytes.end());
  if (filling_.size() < kPiece) return;
  wait();
  hashing_.swap(filling_);
  filling_.clear();
  hashed_ = std::async(std::launch::async, [this] { hash_.add(hashing_); });
}

std::string BackgroundHash::finish() {
  wait();
  hash_.add(filling_);
  return hash_.finish();
}

void BackgroundHash::wait() {
  if (hashed_.valid()) hashed_.get();
}

}  // namespace bitassay::input
