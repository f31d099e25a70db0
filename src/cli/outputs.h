#pragma once

#include <vector>

#include "bitassay/report.h"
#include "cli/commands.h"

namespace bitassay::cli {

// Throws if an output would replace an input, a plugin, the history or another output.
void check_outputs_are_distinct(const Arguments& arguments, const std::vector<SourceSpec>& inputs);
// That, and that each report can be written. It is for before the work starts.
void check_outputs(const Arguments& arguments, const std::vector<SourceSpec>& inputs,
                   bool is_one_run = false);

// Throws if a checkpoint could not be tested.
ExitStatus status_of(const Sweep& sweep);

// Prints the notes and the table, and writes every output.
void deliver(const Contents& contents, const Arguments& arguments);

}  // namespace bitassay::cli
