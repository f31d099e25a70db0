#pragma once

#include <algorithm>
#include <span>

namespace bitassay {

// Moves as much as fits from the front of `from` to the front of `to`, and returns how much.
template <class From, class To>
std::size_t take_front(std::span<From>& from, std::span<To> to) {
  const std::size_t count = std::min(from.size(), to.size());
  std::copy_n(from.begin(), count, to.begin());
  from = from.subspan(count);
  return count;
}

// Fills `to` from `unread`, which `refill` renews whenever it runs out. Returns how much was
// filled, which is less than all only if `refill` left nothing.
template <class From, class To, class Refill>
std::size_t take_refilling(std::span<From>& unread, std::span<To> to, Refill refill) {
  std::size_t filled = 0;
  while (filled < to.size()) {
    if (unread.empty()) refill();
    if (unread.empty()) break;
    filled += take_front(unread, to.subspan(filled));
  }
  return filled;
}

}  // namespace bitassay
