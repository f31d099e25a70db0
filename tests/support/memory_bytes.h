#pragma once

#include <algorithm>
#include <memory>
#include <string>

#include "input/reading.h"

namespace bitassay::testing {

// A file's content, which arrives at most `step` bytes at a time.
class MemoryBytes final : public input::ByteStream {
 public:
  MemoryBytes(std::string content, std::size_t step) : content_(std::move(content)), step_(step) {
    info = {.name = "sample", .read_as = "", .supply = Supply::kFile, .size = content_.size()};
  }

  std::size_t read_some(std::span<std::uint8_t> out) override {
    const std::size_t count = std::min({out.size(), step_, content_.size() - done_});
    std::copy_n(content_.data() + done_, count, out.data());
    done_ += count;
    return count;
  }

 private:
  std::string content_;
  std::size_t step_;
  std::size_t done_ = 0;
};

inline std::unique_ptr<Source> read_content(std::string content, KeyValues values = {},
                                            std::size_t step = SIZE_MAX) {
  Options options(std::move(values));
  auto bytes = std::make_unique<MemoryBytes>(std::move(content), step);
  return input::to_bits(input::read_stream(std::move(bytes), options, false), options);
}

}  // namespace bitassay::testing
