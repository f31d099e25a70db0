#pragma once

#include <span>
#include <string>
#include <vector>

#include "bitassay/source.h"

// The parts of a command that repeats a result.
namespace bitassay::reports {

// Quoted for a shell, if it needs to be.
std::string shell_word(const std::string& word);

// Adds the source, and then its reading options.
void add_source(std::vector<std::string>& words, SourceSpec spec);

// The words as one line for a shell, with a --plugin for each of `plugins`.
std::string shell_command(std::vector<std::string> words, std::span<const FileDigest> plugins = {});

}  // namespace bitassay::reports
