#pragma once

#include <cstdint>
#include <vector>

#include "bitassay/source.h"
#include "commands/compare/anchors.h"
#include "commands/tap.h"

// What the pair checks keep of each source. It holds tested bits, so it never leaves memory.
namespace bitassay::lots {

// Each source's part of a fixed budget of memory, and of work on the pairs.
struct SketchSize {
  explicit SketchSize(std::size_t sources);

  std::uint64_t start_bits;
  std::size_t anchors;
};

struct Sketch {
  std::vector<std::uint64_t> start;  // Its first whole words.
  std::vector<Anchor> anchors;
  std::uint64_t searched_bits = 0;
  std::uint64_t sure_length = 0;
};

// Passes a source's bits on, and sketches them as they go by.
class SketchingSource final : public Tap {
 public:
  // If a battery may stop before its extent, how far the engine reads ahead depends on the threads.
  // Of a stream or a generator only the start is then searched, so that the sketch does not.
  SketchingSource(Source& inner, SketchSize size, bool may_stop_early);

  std::uint64_t read(std::span<std::uint8_t> out) override;

  Sketch finish(std::uint64_t tested_bits);

 private:
  SketchSize size_;
  bool searches_start_only_;
  std::vector<std::uint8_t> start_;
  std::uint64_t start_bits_ = 0;
  AnchorSampler sampler_;
};

}  // namespace bitassay::lots
