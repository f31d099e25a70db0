#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <utility>

#include "core/bits/adapter.h"
#include "core/bits/batched_source.h"

// From values with a stated distribution (a Law) to bits that are unbiased if they follow it
// (docs/outcomes.md).
namespace bitassay::laws {

inline constexpr std::size_t kDrawsAtOnce = 8;

// Reads its first batch on construction, since that shows whether draws are sorted and how floats
// were rounded.
class LawBits : public Adapter<BatchedSource, ValueSource> {
 protected:
  LawBits(Law law, std::unique_ptr<ValueSource> values);

  [[nodiscard]] std::span<const std::uint64_t> first_batch() const { return batch_; }
  // Whole draws of valid outcomes, or finite floats. Empty at the end.
  std::span<std::uint64_t> next_batch();

 private:
  void read_batch();

  std::vector<std::uint64_t> batch_;
  std::uint64_t total_ = 0;
  bool is_first_ = true;
};

std::unique_ptr<Source> draw_bits(Law law, std::unique_ptr<ValueSource> values);
std::unique_ptr<Source> weighted_bits(Law law, std::unique_ptr<ValueSource> values);
std::unique_ptr<Source> float_bits(Law law, std::unique_ptr<ValueSource> values);

}  // namespace bitassay::laws
