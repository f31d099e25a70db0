#include "core/base/cleanup_list.h"

#include "bitassay/output_file.h"

namespace bitassay {
namespace {

std::mutex list_mutex;
std::map<const void*, std::function<void()>> list;

}  // namespace

CleanupList::CleanupList() : lock_(list_mutex), list_(list) {}

void CleanupList::add(const void* owner, std::function<void()> undo) {
  list_[owner] = std::move(undo);
}

void CleanupList::remove(const void* owner) { list_.erase(owner); }

bool abandon_work() {
  list_mutex.lock();  // Never unlocked.
  for (const auto& [owner, undo] : list) undo();
  return !list.empty();
}

}  // namespace bitassay
