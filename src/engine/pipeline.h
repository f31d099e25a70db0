#pragma once

#include <span>

#include "bitassay/result.h"
#include "engine/bit_record.h"
#include "engine/selection.h"

namespace bitassay::engine {

// Reads and hashes in order, tests each sequence in parallel, and tallies.
Result test_sequences(Source& source, const Settings& settings, std::span<const Choice> choices,
                      BitRecord& record);

}  // namespace bitassay::engine
