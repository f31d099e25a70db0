#pragma once

#include <memory>
#include <optional>

#include "input/input.h"

namespace bitassay::input {

struct NumberLayout {
  ValueType type;
  bool is_signed = false;
  bool hexadecimal = false;  // Even without 0x.
  bool decimal_comma = false;
  std::optional<std::size_t> column = std::nullopt;  // From 0. Otherwise every value is read.
  char separator = ' ';
  std::size_t columns = 0;                            // How many a row has, if `column` is set.
  std::optional<std::uint64_t> count = std::nullopt;  // If a header says how many there are.
};

// Numbers written out as text. `line` is the number of the first line to be read.
std::unique_ptr<ValueSource> number_text(std::unique_ptr<Input> input, const NumberLayout& layout,
                                         std::uint64_t line);

// How many digits of a decimal number come after its leading zeros.
int significant_digits(std::string_view number);

}  // namespace bitassay::input
