#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "bitassay/source.h"
#include "core/bits/bit_writer.h"

namespace bitassay {

// A Source whose bits are made in batches of any size.
class BatchedSource : public Source {
 public:
  std::uint64_t read(std::span<std::uint8_t> out) final;
  const ValueSample* keep_values(std::size_t count) final;
  [[nodiscard]] const Law* law() const final { return law_ ? &*law_ : nullptr; }
  void watch(const ValueWatcher& watcher) final { watcher_ = watcher; }

 protected:
  static constexpr std::size_t kMaxBatchBits = std::size_t{1} << 19;

  // Puts up to kMaxBatchBits bits, or returns false at the end.
  virtual bool make_batch(BitWriter& writer) = 0;
  // Call it with each batch of values as it is read. It serves keep_values().
  void offer(std::span<const std::uint64_t> values, const ValueType& type);
  // Call it with each batch's outcomes, which must stay valid until the next batch. It serves
  // watch().
  void show(const ValueBatch& batch) { shown_ = batch; }

  std::optional<Law> law_;
  ValueWatcher watcher_;

 private:
  void refill();

  std::vector<std::uint8_t> buffer_ = std::vector<std::uint8_t>(kMaxBatchBits / 8 + 16);
  std::span<std::uint8_t> ready_;
  BitWriter writer_;
  bool ended_ = false;
  ValueSample kept_;
  std::size_t to_keep_ = 0;
  ValueBatch shown_;
  bool has_shown_ = false;
  std::uint64_t bytes_made_ = 0;
  std::uint64_t idle_values_ = 0;  // Since the latest bit.
};

}  // namespace bitassay
