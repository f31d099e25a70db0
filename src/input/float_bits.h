#pragma once

#include <memory>

#include "bitassay/source.h"

namespace bitassay::input {

// Floats that are all 0 or 1, as 1-bit integers. At any other, reading throws to ask for a window.
std::unique_ptr<ValueSource> floats_as_bits(std::unique_ptr<ValueSource> floats);

}  // namespace bitassay::input
