#pragma once

#include <optional>
#include <string>

#include "bitassay/result.h"

// Results are passed around. The bits tested may be keys, and a command line may hold a token.
namespace bitassay {

// The command's program, with "..." for anything else in it.
std::string without_arguments(const std::string& command);

// The same for a command that a generator's options name as its base.
KeyValues without_commands(KeyValues options);

// Whether a report may show the source's first bits. Unless the user has said, it may only if
// anyone can compute them from the recorded seed.
bool may_show_bits(const SourceInfo& source, std::optional<bool> asked);

// Takes out of a result the bits and the command line that its settings do not ask to keep.
void keep_secrets(Result& result);

}  // namespace bitassay
