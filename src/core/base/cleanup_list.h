#pragma once

#include <functional>
#include <map>
#include <mutex>

namespace bitassay {

// What must be undone if the process ends on a signal: see abandon_work(). While one of these
// exists that cannot begin, so a thing can be made and listed in one step.
class CleanupList {
 public:
  CleanupList();
  void add(const void* owner, std::function<void()> undo);
  void remove(const void* owner);

 private:
  std::unique_lock<std::mutex> lock_;
  std::map<const void*, std::function<void()>>& list_;
};

}  // namespace bitassay
