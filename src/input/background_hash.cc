#include "input/background_hash.h"

#include <oneapi/tbb/task_arena.h>

#include <array>
#include <atomic>
#include <mutex>
#include <vector>

namespace bitassay::input {

// A ring of pieces. The reader fills them, and whoever holds the mutex hashes the oldest.
struct BackgroundHash::Backlog {
  static constexpr std::size_t kPieceBytes = 256 << 10;
  static constexpr std::size_t kPieces = 8;

  std::vector<std::uint8_t>& filling() { return pieces[filled % kPieces]; }

  void hash_oldest() {
    std::vector<std::uint8_t>& piece = pieces[hashed % kPieces];
    hash.add(piece);
    piece.clear();
    ++hashed;
  }

  // For the reader: hashes, or waits, until no more than `most` pieces are left.
  void reduce_to(std::size_t most) {
    while (filled - hashed > most) {
      const std::scoped_lock lock(mutex);
      if (filled - hashed > most) hash_oldest();
    }
  }

  // For any other thread, which has better to do than wait.
  void help() {
    while (true) {
      const std::unique_lock lock(mutex, std::try_to_lock);
      if (!lock || hashed == filled) return;
      hash_oldest();
    }
  }

  Sha256 hash;
  std::array<std::vector<std::uint8_t>, kPieces> pieces = {};
  std::atomic<std::size_t> filled = 0;
  std::atomic<std::size_t> hashed = 0;
  std::mutex mutex = {};
};

BackgroundHash::BackgroundHash(Sha256 so_far)
    : backlog_(std::make_shared<Backlog>(std::move(so_far))) {}

// A thread of its own would be one more than there are cores, and would hold up the pipeline
// whenever it displaced another.
void BackgroundHash::add(std::span<const std::uint8_t> bytes) {
  const bool has_helpers =
      tbb::this_task_arena::current_thread_index() != tbb::task_arena::not_initialized &&
      tbb::this_task_arena::max_concurrency() > 1;
  if (!allowed_ || !has_helpers) {
    catch_up();
    backlog_->hash.add(bytes);
    return;
  }
  backlog_->filling().append_range(bytes);
  if (backlog_->filling().size() < Backlog::kPieceBytes) return;
  ++backlog_->filled;
  tbb::this_task_arena::enqueue([backlog = backlog_] { backlog->help(); });
  backlog_->reduce_to(Backlog::kPieces - 1);
}

std::string BackgroundHash::finish() {
  catch_up();
  return backlog_->hash.finish();
}

void BackgroundHash::catch_up() {
  if (!backlog_->filling().empty()) ++backlog_->filled;
  backlog_->reduce_to(0);
}

}  // namespace bitassay::input
