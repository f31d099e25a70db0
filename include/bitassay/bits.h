#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace bitassay {

// Packed bits, 64 to a word, the first bit in the most significant place. Made by BitVector.
class BitView {
 public:
  BitView() = default;

  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] bool operator[](std::uint64_t position) const {
    return ((words_[position / 64] >> (63 - position % 64)) & 1) != 0;
  }
  [[nodiscard]] const std::uint64_t* words() const { return words_; }
  // Bits 64 * index onward, for 64 * index <= size(). Bits past the end read as 0.
  [[nodiscard]] std::uint64_t word(std::uint64_t index) const { return words_[index]; }
  // The 64 bits from any position <= size(). Bits past the end read as 0.
  [[nodiscard]] std::uint64_t word_at(std::uint64_t position) const {
    const std::uint64_t* pair = words_ + position / 64;
    const std::uint64_t shift = position % 64;
    return (pair[0] << shift) | (pair[1] >> 1 >> (63 - shift));
  }

 private:
  friend class BitVector;
  BitView(const std::uint64_t* words, std::uint64_t size) : words_(words), size_(size) {}

  const std::uint64_t* words_ = nullptr;
  std::uint64_t size_ = 0;
};

// Owns packed bits, with the zero padding that lets a BitView read whole words at its end.
class BitVector {
 public:
  // Takes `size` bits of `bytes`, high bit first, starting `offset` bits in.
  void assign(std::span<const std::uint8_t> bytes, std::uint64_t offset, std::uint64_t size);

  // The same for bytes that fill `storage` from its start, with no copy if it has two words spare.
  void adopt(std::vector<std::uint64_t> storage, std::uint64_t size);

  [[nodiscard]] BitView view() const { return {words_.data(), size_}; }

 private:
  std::vector<std::uint64_t> words_ = {0, 0};
  std::uint64_t size_ = 0;
};

}  // namespace bitassay
