#pragma once

#include <memory>

#include "bitassay/source.h"

namespace bitassay::input {

// Floats that are whole numbers, as signed 64-bit integers. At any other, reading throws to ask for
// a window.
std::unique_ptr<ValueSource> whole_floats(std::unique_ptr<ValueSource> floats);

}  // namespace bitassay::input
