#pragma once

#include <span>
#include <vector>

#include "bitassay/result.h"
#include "engine/bit_record.h"
#include "engine/selection.h"

namespace bitassay::engine {

// Passes a source on, and keeps the start of it for the tests that have their own span.
class SpanKeeper final : public Source {
 public:
  // `alone` says that no test will cut sequences from it. Throws if it is known to be too short.
  SpanKeeper(Source& source, const Settings& settings, bool alone);

  std::uint64_t read(std::span<std::uint8_t> out) override;

  // Reads and records what is missing of the span, and adds the tests' rows to the result.
  void test(std::span<const Choice> choices, BitRecord& record, Result& result);

 private:
  void read_on();
  void check_enough(std::uint64_t available) const;

  Source& source_;
  const Settings& settings_;
  std::uint64_t wanted_;
  bool is_exact_;
  const ValueSample* sample_;
  std::vector<std::uint64_t> kept_;  // As bytes.
  std::uint64_t bits_read_ = 0;
  bool ended_ = false;
};

}  // namespace bitassay::engine
