#include "engine/bit_record.h"

namespace bitassay::engine {

BitRecord::BitRecord(const std::string& copy_path) {
  if (!copy_path.empty()) copy_.emplace(copy_path);
}

void BitRecord::add(const Chunk& chunk) {
  const auto whole = chunk.whole_bytes();
  write(whole);
  partial_byte_.reset();
  if (chunk.end % 8 != 0) partial_byte_ = chunk.bytes[whole.size()] & (0xFF00 >> chunk.end % 8);
}

std::string BitRecord::finish() {
  if (partial_byte_) write({&*partial_byte_, 1});
  if (copy_) copy_->commit();
  return hash_.finish();
}

void BitRecord::write(std::span<const std::uint8_t> bytes) {
  hash_.add(bytes);
  if (copy_) copy_->write(bytes);
}

}  // namespace bitassay::engine
