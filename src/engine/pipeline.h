#pragma once

#include <span>

#include "bitassay/result.h"

namespace bitassay::engine {

// Reads and hashes in order, tests in parallel, and judges.
Result run(Source& source, const Settings& settings, std::span<const TestKind> kinds);

}  // namespace bitassay::engine
