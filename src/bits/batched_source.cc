#include "bits/batched_source.h"

#include <utility>

#include "bits/take_front.h"

namespace bitassay {

std::uint64_t BatchedSource::read(std::span<std::uint8_t> out) {
  std::size_t filled = 0;
  while (filled < out.size() && !(ready_.empty() && ended_)) {
    if (ready_.empty()) {
      writer_.next = buffer_.data();
      ended_ = !make_batch(writer_);
      ready_ = {buffer_.data(), writer_.next};
    }
    filled += take_front(ready_, out.subspan(filled));
  }
  if (filled == out.size()) return 8 * filled;
  out[filled] = std::uint8_t(writer_.pending << (8 - writer_.pending_count));
  return 8 * filled + std::exchange(writer_.pending_count, 0);
}

}  // namespace bitassay
