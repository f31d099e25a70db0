#include "core/bits/range_bits.h"

#include <fmt/format.h>

#include <bit>

#include "core/base/text.h"
#include "core/bits/adapter.h"
#include "core/bits/batched_source.h"

namespace bitassay {
namespace {

// Elias's method on pairs of values. With single ones, a die that favours 5 and 6, which are a
// block of their own, would give perfect bits.
class RangeBits final : public Adapter<BatchedSource, ValueSource> {
 public:
  RangeBits(std::unique_ptr<ValueSource> values, std::optional<Law> law)
      : Adapter(std::move(values)) {
    law_ = std::move(law);
    describe_as(fmt::format("integers with {} possible values, as unbiased bits from each pair",
                            with_commas(inner().type.range)));
    info.size.reset();
  }

 private:
  bool make_batch(BitWriter& writer) override {
    const std::size_t count = inner().read(batch_);
    offer(std::span(batch_).first(count), inner().type);
    show({std::span(batch_).first(count)});
    if (const std::uint64_t range = inner().type.range; range >> 32 == 0) {
      BitWriter local = writer;
      const std::uint64_t* values = batch_.data();
      for (std::size_t i = 0; i + 1 < count; i += 2)
        local.put_uniform(values[i] * range + values[i + 1], range * range);
      writer = local;
    } else {
      put_wide_pairs(writer, count);
    }
    return count > 0;
  }

  // As BitWriter::put_uniform, in 128 bits.
  void put_wide_pairs(BitWriter& writer, std::size_t count) const {
    const __uint128_t range = inner().type.range;
    for (std::size_t i = 0; i + 1 < count; i += 2) {
      const __uint128_t outcome = batch_[i] * range + batch_[i + 1];
      const __uint128_t difference = outcome ^ (range * range);
      const auto upper = std::uint64_t(difference >> 64);
      if (upper != 0) {
        const int bits = int(std::bit_width(upper)) - 1;
        writer.put_wide(std::uint64_t(outcome >> 64) & low_bits(bits), bits);
      }
      const int bits = upper != 0 ? 64 : int(std::bit_width(std::uint64_t(difference))) - 1;
      writer.put_wide(std::uint64_t(outcome) & low_bits(bits), bits);
    }
  }

  std::vector<std::uint64_t> batch_ = std::vector<std::uint64_t>(2048);
};

}  // namespace

std::unique_ptr<Source> range_bits(std::unique_ptr<ValueSource> values, std::optional<Law> law) {
  return std::make_unique<RangeBits>(std::move(values), std::move(law));
}

}  // namespace bitassay
