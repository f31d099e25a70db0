#include "bits/batched_source.h"

#include <algorithm>
#include <utility>

namespace bitassay {

std::uint64_t BatchedSource::read(std::span<std::uint8_t> out) {
  std::size_t filled = 0;
  while (filled < out.size() && !(ready_.empty() && ended_)) {
    if (ready_.empty()) {
      writer_.next = buffer_.data();
      ended_ = !make_batch(writer_);
      ready_ = {buffer_.data(), writer_.next};
    }
    const std::size_t taken = std::min(ready_.size(), out.size() - filled);
    std::copy_n(ready_.data(), taken, out.data() + filled);
    ready_ = ready_.subspan(taken);
    filled += taken;
  }
  if (filled == out.size()) return 8 * filled;
  out[filled] = std::uint8_t(writer_.pending << (8 - writer_.pending_count));
  return 8 * filled + std::exchange(writer_.pending_count, 0);
}

}  // namespace bitassay
