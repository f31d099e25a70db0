#pragma once

#include <cstddef>
#include <functional>

namespace bitassay::engine {

// Starts work(0) to work(count - 1) in order, several at a time. It throws what the earliest that
// fails throws, so that the message does not depend on the threads.
void for_each_in_turn(std::size_t count, int threads, const std::function<void(std::size_t)>& work);

}  // namespace bitassay::engine
