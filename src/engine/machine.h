#pragma once

#include <cstdint>
#include <string>

namespace bitassay::engine {

// As many of the threads wanted (0 for all cores) as memory has room for. Throws if that is none.
int affordable_threads(unsigned wanted, std::uint64_t memory_per_thread);

std::string describe_platform();
std::string utc_now();

}  // namespace bitassay::engine
