#pragma once

#include <memory>

#include "bitassay/formats.h"
#include "input/input.h"

namespace bitassay::input {

// The value of a character in kBits, kBitPerByte, kHex or kBase64, or -1.
int digit_value(Encoding encoding, unsigned char character);

// Those formats, in which each character stands for a fixed number of bits. `line` is the number of
// the first line to be read.
std::unique_ptr<Source> digit_text(std::unique_ptr<Input> input, Encoding encoding,
                                   std::uint64_t line);

}  // namespace bitassay::input
