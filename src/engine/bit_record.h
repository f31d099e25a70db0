#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bitassay/output_file.h"
#include "bitassay/result.h"
#include "core/base/sha256.h"

namespace bitassay::engine {

// The hash of the bits tested, and a copy of them if asked for. The last byte is padded with zeros.
class BitRecord {
 public:
  explicit BitRecord(const std::string& copy_path = {});

  // The hash leaves out all that follows this many bytes.
  void limit_hash(std::uint64_t bytes) { bytes_to_hash_ = bytes; }
  // `count` bits, from `offset` bits into `bytes`.
  void add(std::span<const std::uint8_t> bytes, std::uint64_t offset, std::uint64_t count);
  [[nodiscard]] std::string hash_so_far() const;
  [[nodiscard]] const Sha256& hash_of_whole_bytes() const { return hash_; }
  // Completes the copy, and returns the hash.
  std::string finish();
  [[nodiscard]] const std::vector<std::uint8_t>& picture() const { return picture_; }
  // The last few, by which a resumed run knows its input.
  [[nodiscard]] const std::vector<std::uint8_t>& last_bytes() const { return last_bytes_; }
  // After a whole number of bytes.
  void transfer(Archive& archive);

 private:
  void write(std::span<const std::uint8_t> bytes);

  Sha256 hash_;
  std::uint64_t bytes_to_hash_ = UINT64_MAX;
  std::optional<OutputFile> copy_;
  std::vector<std::uint8_t> picture_;
  std::vector<std::uint8_t> last_bytes_;
  std::vector<std::uint8_t> shifted_;
  std::uint8_t partial_byte_ = 0;
  int partial_bits_ = 0;
};

}  // namespace bitassay::engine
