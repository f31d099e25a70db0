#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bitassay/options.h"

namespace bitassay::cli {

enum ExitStatus { kPassed = 0, kFailed = 1, kCouldNotJudge = 2 };

// The command line as typed. Each command reads the part that it offers.
struct Arguments {
  std::vector<std::string> sources;
  std::string subject;  // The result to verify, or the generator to train.
  KeyValues reading;    // --format, --window and the like, without their dashes.
  KeyValues values;     // Every other option that takes one value, likewise.
  std::vector<std::string> tests;
  std::vector<std::string> sets;
  std::vector<std::string> notes;
  std::vector<std::string> outputs;
  std::vector<std::string> plugins;
  bool p_values = false;
  bool all_rows = false;
  bool no_tuning = false;

  [[nodiscard]] std::optional<std::string> value(const std::string& name) const {
    const auto found = values.find(name);
    return found == values.end() ? std::nullopt : std::optional(found->second);
  }
};

ExitStatus run_command(const Arguments& arguments);
ExitStatus generate_command(const Arguments& arguments);
ExitStatus windows_command(const Arguments& arguments);
ExitStatus train_command(const Arguments& arguments);
ExitStatus verify_command(const Arguments& arguments);
ExitStatus list_command(const Arguments& arguments);
ExitStatus selftest_command(const Arguments& arguments);

// Parses the command line, and runs its command.
int dispatch(int count, char** words);

}  // namespace bitassay::cli
