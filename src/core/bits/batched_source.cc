#include "core/bits/batched_source.h"

#include <utility>

#include "core/bits/take_front.h"

namespace bitassay {

std::uint64_t BatchedSource::read(std::span<std::uint8_t> out) {
  std::size_t filled = 0;
  while (filled < out.size() && !(ready_.empty() && ended_)) {
    if (ready_.empty()) refill();
    filled += take_front(ready_, out.subspan(filled));
  }
  if (filled == out.size()) return 8 * filled;
  out[filled] = std::uint8_t(writer_.pending << (8 - writer_.pending_count));
  return 8 * filled + std::exchange(writer_.pending_count, 0);
}

void BatchedSource::refill() {
  const auto bits_made = [&] { return 8 * bytes_made_ + std::uint64_t(writer_.pending_count); };
  const std::uint64_t first_bit = bits_made();
  writer_.next = buffer_.data();
  shown_ = {};
  ended_ = !make_batch(writer_);
  ready_ = {buffer_.data(), writer_.next};
  bytes_made_ += ready_.size();
  // A source that is stuck at a value that gives no bits is faulty. It must not be read for ever.
  // If it gave no bit at all, one is made up below, so that its values are judged and it is not
  // refused as empty.
  constexpr std::uint64_t kMostIdleValues = 1 << 25;
  idle_values_ = bits_made() > first_bit ? 0 : idle_values_ + shown_.outcomes.size();
  if (idle_values_ > kMostIdleValues && info.supply == Supply::kStream) {
    ended_ = true;
    info.notes.emplace_back(
        "The stream was read no further once 2^25 values in a row gave no bit.");
  }
  if (ended_ && has_shown_ && bits_made() == 0) writer_.pending_count = 1;
  if (!watcher_ || shown_.outcomes.empty()) return;
  has_shown_ = true;
  watcher_({shown_.outcomes, shown_.floats, first_bit, bits_made()});
}

const ValueSample* BatchedSource::keep_values(std::size_t count) {
  to_keep_ = count;
  return &kept_;
}

void BatchedSource::offer(std::span<const std::uint64_t> values, const ValueType& type) {
  if (to_keep_ == 0) return;
  values = values.first(std::min(values.size(), to_keep_));
  kept_.type = type;
  kept_.values.reserve(kept_.values.size() + to_keep_);
  kept_.values.insert(kept_.values.end(), values.begin(), values.end());
  to_keep_ -= values.size();
}

}  // namespace bitassay
