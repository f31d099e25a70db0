#pragma once

#include <optional>
#include <string>

#include "base/sha256.h"
#include "bitassay/output_file.h"
#include "engine/sequence_reader.h"

namespace bitassay::engine {

// The hash of the bits tested, and a copy of them if asked for. The last byte is padded with zeros.
class BitRecord {
 public:
  explicit BitRecord(const std::string& copy_path);

  // In the input's order.
  void add(const Chunk& chunk);
  // Completes the copy, and returns the hash.
  std::string finish();

 private:
  void write(std::span<const std::uint8_t> bytes);

  Sha256 hash_;
  std::optional<OutputFile> copy_;
  std::optional<std::uint8_t> partial_byte_;
};

}  // namespace bitassay::engine
