#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/base/byte_buffer.h"
#include "input/byte_stream.h"

namespace bitassay::input {

// A byte stream as a Source, which can be looked into before it is read.
class Input final : public Source, public FileHash {
 public:
  explicit Input(std::unique_ptr<ByteStream> bytes);

  // The next `count` bytes, or all that are left. Valid until the next call.
  std::string_view peek(std::size_t count);
  // Passes over bytes that peek() has shown.
  void skip(std::size_t count);
  std::size_t read_some(std::span<std::uint8_t> out);
  void spare_reader() { bytes_->spare_reader(); }
  [[nodiscard]] const std::string& path() const { return bytes_->path; }
  // How many have left the stream, peeked or read.
  [[nodiscard]] std::uint64_t bytes_taken() const { return taken_; }

  std::uint64_t read(std::span<std::uint8_t> out) override;
  [[nodiscard]] std::vector<FileDigest> files() const override { return bytes_->files(); }
  bool suspend_hash(std::uint64_t bytes_read) override;
  void resume_hash(const Sha256& hash, std::uint64_t bytes) override {
    bytes_->resume_hash(hash, bytes);
  }

 private:
  std::size_t take(std::span<std::uint8_t> out);

  std::unique_ptr<ByteStream> bytes_;
  ByteBuffer peeked_;
  std::size_t used_ = 0;
  std::uint64_t taken_ = 0;
  bool ended_ = false;
};

// Throws once a pipe has gone on for too long with no data. `idle` counts the bytes since the last.
void check_idle_text(const SourceInfo& info, std::uint64_t idle);

}  // namespace bitassay::input
