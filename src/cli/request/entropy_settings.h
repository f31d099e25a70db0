#pragma once

#include <span>

#include "bitassay/entropy.h"
#include "cli/request/arguments.h"
#include "core/settings/table.h"

namespace bitassay::request {

// The options of `entropy` alone, for the command line and for Python. Their `parse` is null.
std::span<const Setting> entropy_options();

// All but the restart data, which the caller opens.
EntropySettings entropy_settings_from(const Arguments& arguments);

}  // namespace bitassay::request
