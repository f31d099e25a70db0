#pragma once

#include <algorithm>

#include "bitassay/bits.h"
#include "bitassay/source.h"
#include "core/bits/adapter.h"
#include "core/bits/words.h"

namespace bitassay {

// Cuts bits into values. Those too few for a last value are dropped.
class CutBits final : public Adapter<ValueSource, Source> {
 public:
  CutBits(std::unique_ptr<Source> bits, int width) : Adapter(std::move(bits)) {
    type.width = width;
    if (info.size) *info.size /= width;
  }

  // Only the last read may ask for a count that is no multiple of 8.
  std::uint64_t read(std::span<std::uint64_t> out) override {
    bytes_.resize(divide_up(out.size() * type.width, 8));
    bits_.assign(bytes_, 0, inner().read(bytes_));
    const BitView bits = bits_.view();
    const std::uint64_t count = std::min(out.size(), bits.size() / type.width);
    for (std::uint64_t i = 0; i < count; ++i)
      out[i] = bits.word_at(i * type.width) >> (64 - type.width);
    return count;
  }

 private:
  std::vector<std::uint8_t> bytes_;
  BitVector bits_;
};

}  // namespace bitassay
