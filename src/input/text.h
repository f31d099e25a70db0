#pragma once

#include <memory>
#include <optional>

#include "bitassay/formats.h"
#include "input/input.h"
#include "input/integers.h"

namespace bitassay::input {

// Either bits or values, before any width, range or window.
struct Text {
  std::unique_ptr<Source> bits = nullptr;
  bool in_bytes = false;  // The bits stand for bytes, as those of hex and base64 do.
  std::unique_ptr<ValueSource> values = nullptr;
  IntegerHints hints = {};
};

// Works out a text's headers, columns and encoding. `named` is the format that the user named.
Text open_text(std::unique_ptr<Input> input, std::optional<Encoding> named, Options& options);

}  // namespace bitassay::input
