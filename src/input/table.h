#pragma once

#include <memory>
#include <optional>

#include "input/text_sample.h"

namespace bitassay::input {

// How rows fall into cells.
struct Grid {
  char separator = ' ';
  bool decimal_comma = false;
};

// From the rows after the first `headers` lines. Throws where they can be read in two ways.
Grid find_grid(const TextSample& sample, std::size_t headers, std::optional<Encoding> named,
               Options& options);

struct Columns {
  std::size_t first = 0;  // From 0.
  std::size_t last = first;
  std::size_t in_row = 0;
};

// Those that `column` names, or nothing to read all. Throws if it is missing, and some columns
// seem to hold no data.
std::optional<Columns> choose_columns(const TextSample& sample, std::size_t headers, char separator,
                                      const std::optional<std::string>& column);

// The chosen cells alone, parted by tabs, each row still on its own line.
std::unique_ptr<Input> keep_columns(std::unique_ptr<Input> input, char separator, Columns columns,
                                    std::uint64_t line);

}  // namespace bitassay::input
