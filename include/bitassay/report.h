#pragma once

#include <string>

#include "bitassay/result.h"

namespace bitassay {

// The verdict, then a line a test, or a line a row.
std::string to_table(const Result& result, bool every_row = false);
std::string to_json(const Result& result);
// The layout of NIST's finalAnalysisReport.txt.
std::string to_nist_report(const Result& result);

// Throws if save() could not write there, so that a long run need not come first.
void check_report_path(const std::string& path);
// Writes the format that the extension names, whole or not at all.
void save(const Result& result, const std::string& path);

}  // namespace bitassay
