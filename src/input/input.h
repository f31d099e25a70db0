#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "input/byte_stream.h"

namespace bitassay::input {

// A byte stream as a Source, which can be looked into before it is read.
class Input final : public Source {
 public:
  explicit Input(std::unique_ptr<ByteStream> bytes);

  // The next `count` bytes, or all that are left. Valid until the next call.
  std::string_view peek(std::size_t count);
  // Passes over bytes that peek() has shown.
  void skip(std::size_t count);
  std::size_t read_some(std::span<std::uint8_t> out);
  void spare_reader() { bytes_->spare_reader(); }

  std::uint64_t read(std::span<std::uint8_t> out) override;
  [[nodiscard]] std::vector<FileDigest> files() const override { return bytes_->files(); }

 private:
  std::unique_ptr<ByteStream> bytes_;
  std::vector<std::uint8_t> peeked_;
  std::size_t used_ = 0;
  bool ended_ = false;
};

// The content of a gzip or zstd stream. Any other is returned as it is.
std::unique_ptr<Input> decompressed(std::unique_ptr<Input> input);

}  // namespace bitassay::input
