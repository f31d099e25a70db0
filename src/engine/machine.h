#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace bitassay::engine {

// Throws, with the way out, unless there is that much. Returns how much there is.
std::uint64_t require_memory(std::uint64_t bytes, std::string_view way_out);

// As many of the threads wanted (0 for all cores) as memory has room for. Throws if that is none.
int affordable_threads(unsigned wanted, std::uint64_t memory_per_thread,
                       std::uint64_t shared_memory = 0);

// Does the work with that many threads at its disposal, or 0 for all cores.
void with_threads(unsigned threads, const std::function<void()>& work);

std::string describe_platform();
std::string utc_now();

}  // namespace bitassay::engine
