#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace bitassay::engine {

// As many of the threads wanted (0 for all cores) as memory has room for. Throws if that is none.
int affordable_threads(unsigned wanted, std::uint64_t memory_per_thread);

// Does the work with that many threads at its disposal, or 0 for all cores.
void with_threads(unsigned threads, const std::function<void()>& work);

std::string describe_platform();
std::string utc_now();

}  // namespace bitassay::engine
