#include "engine/machine.h"

#include <fmt/chrono.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <optional>

#include "bitassay/simd.h"
#include "core/base/fail.h"
#include "core/base/text.h"
#include "engine/cgroup.h"

namespace bitassay::engine {
namespace {

const CgroupLimits& own_cgroup() {
  static const CgroupLimits kLimits = cgroup_limits();
  return kLimits;
}

int usable_cores() {
  return int(std::min<std::uint64_t>(tbb::info::default_concurrency(), own_cgroup().cores));
}

// What `ulimit -v` leaves for the work.
std::uint64_t free_address_space() {
  constexpr std::uint64_t kOwnAddressSpace = 128 << 20;  // Libraries, stacks and the allocator's.
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  return limit.rlim_cur - std::min(limit.rlim_cur / 2, kOwnAddressSpace);
}

}  // namespace

std::uint64_t require_memory(std::uint64_t bytes, std::string_view way_out) {
  const std::uint64_t installed = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  const std::uint64_t memory = std::min({installed, own_cgroup().memory, free_address_space()});
  if (memory < bytes) {
    fail("these settings need {} MiB of memory, and there is {} MiB; {}", with_commas(bytes >> 20),
         with_commas(memory >> 20), way_out);
  }
  return memory;
}

int affordable_threads(unsigned wanted, std::uint64_t memory_per_thread,
                       std::uint64_t shared_memory) {
  const std::uint64_t memory = require_memory(shared_memory + memory_per_thread,
                                              "lower --bits, or leave FFT out with --tests");
  const std::uint64_t threads = wanted > 0 ? wanted : usable_cores();
  return int(std::min(threads, (memory - shared_memory) / memory_per_thread));
}

void with_threads(unsigned threads, const std::function<void()>& work) {
  // TBB aborts if it has no room for a thread's stack, which takes 4 MiB of these.
  constexpr std::uint64_t kAddressSpacePerThread = 48 << 20;
  const std::uint64_t room =
      std::max<std::uint64_t>(free_address_space() / kAddressSpacePerThread, 1);
  threads = unsigned(std::min<std::uint64_t>(threads > 0 ? threads : usable_cores(), room));
  std::optional<tbb::global_control> more_threads_than_cores;
  if (int(threads) > tbb::info::default_concurrency()) {
    more_threads_than_cores.emplace(tbb::global_control::max_allowed_parallelism, threads);
  }
  tbb::task_arena(int(threads)).execute(work);
}

std::string describe_platform() {
  utsname system{};
  uname(&system);
  return fmt::format("{} {}, {}, compiler {}", system.sysname, system.machine, simd_level(),
                     __VERSION__);
}

std::string utc_now() { return fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))); }

}  // namespace bitassay::engine
