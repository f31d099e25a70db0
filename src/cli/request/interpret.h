#pragma once

#include "bitassay/catalog.h"
#include "bitassay/diagnose.h"
#include "bitassay/layout.h"
#include "bitassay/settings.h"
#include "bitassay/sweep.h"
#include "cli/request/arguments.h"

// From what was typed to what the library takes.
namespace bitassay::request {

Catalog catalog_from(const Arguments& arguments);
Settings settings_from(const Arguments& arguments);
SourceSpec source_from(const Arguments& arguments, const Catalog& catalog);
// Adds the reading options that the source does not set itself. A generator among other sources
// takes only those that suit it, such as the window.
void add_reading_options(SourceSpec& spec, const Arguments& arguments, bool is_among_others);
// The same for one of several sources. A window for floats is not applied to a source of integers.
void add_shared_options(SourceSpec& spec, const Arguments& arguments, const Catalog& catalog,
                        bool holds_integers = false);
// Each source apart, with the reading options that it does not set itself.
std::vector<SourceSpec> sources_from(const Arguments& arguments, const Catalog& catalog);
// From A:B, N for 1:N, or a list of seeds and ranges.
std::optional<std::vector<std::uint64_t>> seeds_to_compare(const Arguments& arguments);
Layout layout_from(const Arguments& arguments);
SweepSettings sweep_settings_from(const Arguments& arguments);
DiagnoseSettings diagnose_settings_from(const Arguments& arguments);
std::optional<std::uint64_t> count_from(const Arguments& arguments, const std::string& name);
double real_from(const Arguments& arguments, const std::string& name, double fallback);

// Whether the option has the second of its two values.
bool is_second(const Arguments& arguments, const std::string& name, const char* first,
               const char* second);

}  // namespace bitassay::request
