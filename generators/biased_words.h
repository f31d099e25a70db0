#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <vector>

#include "keystream.h"

namespace bitassay::generators {

// Words of independent bits that are 1 with chance p. Each bit compares a uniform fraction with p,
// digit by digit, and all 64 do so at once until the last is decided.
class BiasedWords {
 public:
  BiasedWords(double p, std::uint64_t seed)
      : digits_(p < 1 ? std::uint64_t(std::ldexp(p, 64)) : ~std::uint64_t{0}),
        fair_(keystream(Cipher::kAes128, seed)) {}

  std::uint64_t operator()() {
    if (used_ + 64 > words_.size()) {
      fair_->read(words_);
      used_ = 0;
    }
    const std::uint64_t* fair = &words_[used_];
    std::uint64_t ones = 0;
    std::uint64_t undecided = ~std::uint64_t{0};
    int place = 0;
    while (undecided != 0 && place < 64) {
      // Several digits are compared between checks, since a mispredicted branch costs more.
      for (const int stop = place + (place == 0 ? 8 : 4); place < stop; ++place) {
        const std::uint64_t digit = -(digits_ >> (63 - place) & 1);
        ones |= undecided & fair[place] & digit;
        undecided &= ~fair[place];
      }
    }
    used_ += place;
    return ones;
  }

 private:
  std::uint64_t digits_;
  std::unique_ptr<ValueSource> fair_;
  std::vector<std::uint64_t> words_ = std::vector<std::uint64_t>(2048);
  std::size_t used_ = words_.size();
};

}  // namespace bitassay::generators
