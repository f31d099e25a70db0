#pragma once

#include <optional>

#include "input/number_text.h"
#include "input/text_sample.h"

namespace bitassay::input {

// Works out separators, the column and the type of the numbers after the first `headers` lines.
// `named` is the format that the user named, if any. Throws where the text can be read in two ways.
NumberLayout find_number_layout(const TextSample& sample, std::size_t headers,
                                std::optional<Encoding> named, Options& options);

// Whether the headers are those of dieharder's text format.
bool has_dieharder_header(const TextSample& sample);
NumberLayout dieharder_layout(const TextSample& sample);
inline constexpr std::size_t kDieharderHeaders = 3;

}  // namespace bitassay::input
