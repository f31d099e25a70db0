#pragma once

#include "bitassay/catalog.h"
#include "bitassay/settings.h"
#include "cli/commands.h"

// From what was typed to what the library takes.
namespace bitassay::cli {

Catalog catalog_from(const Arguments& arguments);
Settings settings_from(const Arguments& arguments);
SourceSpec source_from(const Arguments& arguments, const Catalog& catalog);
std::optional<std::uint64_t> count_from(const Arguments& arguments, const std::string& name);
double real_from(const Arguments& arguments, const std::string& name, double fallback);

// Throws if an output would replace an input, a plugin or another output.
void check_outputs_are_distinct(const Arguments& arguments, const SourceSpec& source);

}  // namespace bitassay::cli
