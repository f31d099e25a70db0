#include "engine/in_turn.h"

#include <oneapi/tbb/parallel_for.h>

#include <atomic>
#include <exception>
#include <map>
#include <mutex>

#include "engine/machine.h"

namespace bitassay::engine {

void for_each_in_turn(std::size_t count, int threads,
                      const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::map<std::size_t, std::exception_ptr> failures;
  with_threads(threads, [&] {
    tbb::parallel_for(0, threads, [&](int /*worker*/) {
      for (std::size_t turn = next++; turn < count; turn = next++) {
        try {
          work(turn);
        } catch (...) {
          const std::scoped_lock lock(mutex);
          failures[turn] = std::current_exception();
          next = count;
        }
      }
    });
  });
  if (!failures.empty()) std::rethrow_exception(failures.begin()->second);
}

}  // namespace bitassay::engine
