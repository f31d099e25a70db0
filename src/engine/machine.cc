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

#include "base/fail.h"
#include "base/text.h"
#include "bitassay/simd.h"

namespace bitassay::engine {

int affordable_threads(unsigned wanted, std::uint64_t memory_per_thread) {
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  const std::uint64_t memory = std::min<std::uint64_t>(
      limit.rlim_cur, std::uint64_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE));
  if (memory < memory_per_thread) {
    fail(
        "these settings need {} MiB of memory, and there is {} MiB; lower --bits or --span, or "
        "leave FFT out with --tests",
        with_commas(memory_per_thread >> 20), with_commas(memory >> 20));
  }
  const std::uint64_t threads = wanted > 0 ? wanted : tbb::info::default_concurrency();
  return int(std::min(threads, memory / memory_per_thread));
}

void with_threads(unsigned threads, const std::function<void()>& work) {
  const int cores = tbb::info::default_concurrency();
  std::optional<tbb::global_control> more_threads_than_cores;
  if (int(threads) > cores) {
    more_threads_than_cores.emplace(tbb::global_control::max_allowed_parallelism, threads);
  }
  tbb::task_arena(threads > 0 ? int(threads) : cores).execute(work);
}

std::string describe_platform() {
  utsname system{};
  uname(&system);
  return fmt::format("{} {}, {}, compiler {}", system.sysname, system.machine, simd_level(),
                     __VERSION__);
}

std::string utc_now() { return fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))); }

}  // namespace bitassay::engine
