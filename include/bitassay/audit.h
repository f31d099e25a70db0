#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "bitassay/catalog.h"
#include "bitassay/settings.h"

namespace bitassay {

struct VerifyOptions {
  // In place of the recorded one: a file that has moved, saved bits, a command or a plugin.
  std::optional<SourceSpec> source = std::nullopt;
  unsigned threads = 0;
  std::function<void(const Progress&)> on_progress = nullptr;
};

struct Verification {
  std::string source = {};  // What was run.
  std::uint64_t compared = 0;
  std::uint64_t differing = 0;
  std::vector<std::string> differences;     // The first few.
  std::vector<std::string> unchecked = {};  // What this version no longer computes alike.
};

// Repeats a saved run, comparison, sweep, test of streams, entropy assessment or device report, and
// compares the figures. It never runs a command or loads a plugin because the file names it.
Verification verify(const std::string& result_path, const VerifyOptions& options = {},
                    const Catalog& catalog = Catalog::built_in());

struct SelfCheck {
  std::string subject;
  std::string input;
  std::string expected;
  std::string found;
  bool passed = false;
};

struct SelfTest {
  std::string time;
  std::string platform;
  std::vector<SelfCheck> checks;
};

// The standard's answers for e and pi, and agreement among this machine's instruction sets.
// Not to be called during a run.
SelfTest self_test();

}  // namespace bitassay
