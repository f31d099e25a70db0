#pragma once

#include "bitassay/battery.h"

namespace bitassay::outcomes {

// Tests of the values themselves, against the distribution that was stated for them
// (docs/outcomes.md).
Battery battery();

}  // namespace bitassay::outcomes
