#pragma once

#include <span>

#include "bitassay/settings.h"

namespace bitassay::engine {

// Throws unless these, in any order, are each of one job's shards once.
void check_complete(std::span<const Shard> shards);

}  // namespace bitassay::engine
