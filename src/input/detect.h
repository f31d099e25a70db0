#pragma once

#include <optional>

#include "bitassay/formats.h"
#include "input/input.h"

namespace bitassay::input {

// The binary format that the first bytes show, or nothing for text. Throws at what it cannot read.
std::optional<Format> detect_binary(Input& input);

}  // namespace bitassay::input
