#pragma once

#include "input/text_sample.h"

namespace bitassay::input {

// How many of the sample's first lines are titles or headers. A line that is mostly data is data,
// so that a slip in it is an error and not a lost line.
std::size_t count_headers(const TextSample& sample, Encoding encoding);

}  // namespace bitassay::input
