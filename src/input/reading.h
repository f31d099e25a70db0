#pragma once

#include <memory>

#include "bitassay/source.h"
#include "input/raw_values.h"

namespace bitassay::input {

// A stream read in some format: as bits, or as values that a window has yet to turn into bits.
struct Reading {
  std::unique_ptr<Source> bits = nullptr;
  std::unique_ptr<ValueSource> values = nullptr;
  bool cheap_to_check = false;  // Reading it all takes little time beside testing it.
};

// In the format that the options name, or else that the content shows. With `want_values`, packed
// bytes are read as 8-bit integers.
Reading read_stream(std::unique_ptr<ByteStream> bytes, Options& options, bool want_values);

// The numbers of a text as they are written, so that locate() names the line of each. Null for any
// other content.
std::unique_ptr<ValueSource> numbers_in_text(std::unique_ptr<ByteStream> bytes, Options& options);

// An array's elements, as a .npy file's are read. `layout.columns` is the length of its last axis.
Reading read_array(std::unique_ptr<Input> input, RawLayout layout, Options& options,
                   bool want_values);

// Values become bits by the options that state their law, or by `window` and `bit-order`.
std::unique_ptr<Source> to_bits(Reading reading, Options& options);
// Throws if the format has no values.
std::unique_ptr<ValueSource> to_values(Reading reading);

}  // namespace bitassay::input
