#pragma once

#include <memory>
#include <optional>
#include <string>

#include "bitassay/source.h"

namespace bitassay {

// Which bits of each value are tested.
struct Window {
  int high = 0;
  int low = 0;
  bool fixed = false;  // The bits are those of floor(value * 2^width()), not of its pattern.
  bool lsb_first = false;

  [[nodiscard]] int width() const { return high - low + 1; }
};

// Reads HI:LO, paper or fixed:N, for values of this source's type. Without a window, integers give
// all their bits, a generator's floats give `paper`, and other floats are an error.
Window choose_window(ValueSource& values, const std::optional<std::string>& window,
                     const std::optional<std::string>& bit_order);

// Throws the error that asks for --window. If `first`, the first floats, lie on a grid, it suggests
// --step too.
[[noreturn]] void demand_window(const ValueSource& floats, std::span<const std::uint64_t> first);

// The most leading bits that can be trusted in floats of this type.
int trusted_bits(const ValueType& type);

// For fixed:N, the uniform distribution of its 2^N words. Other windows claim only that their bits
// are unbiased, and have none.
std::optional<Law> law_of(const Window& window);

// `law`, if given, is uniform, and its outcomes are the words that the window keeps.
std::unique_ptr<Source> apply_window(std::unique_ptr<ValueSource> values, const Window& window,
                                     std::optional<Law> law = std::nullopt);

}  // namespace bitassay
