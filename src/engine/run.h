#pragma once

#include <span>

#include "bitassay/result.h"

namespace bitassay::engine {

// Both batteries, on one pass over the source, and the verdict.
Result run(Source& source, const Settings& settings, std::span<const TestKind> kinds);

// Sets the verdict. Throws if no test applied, unless this is only a shard.
void conclude(Result& result);

}  // namespace bitassay::engine
