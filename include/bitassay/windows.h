#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bitassay/catalog.h"
#include "bitassay/result.h"

namespace bitassay {

struct WindowTrial {
  std::string window;  // As --window takes it.
  int high = 0;
  int low = 0;
  double share_of_ones = 0;
  Result result;
};

// Which bits of a source's values pass.
struct WindowSurvey {
  SourceInfo source;
  ValueType type;
  std::uint64_t values_searched = 0;
  std::uint64_t values_held_back = 0;
  std::vector<WindowTrial> positions;   // Most significant first.
  std::vector<WindowTrial> candidates;  // In the order tried.
  std::vector<WindowTrial>
      confirmations;  // On the values held back. Only the last can have passed.
  std::optional<std::string> widest;
  std::vector<std::string> notes;
};

// Searches the first half of the values, and confirms on the second. `settings.sequences` is how
// many each position gets in each half (default 4, or what a file holds).
WindowSurvey survey_windows(ValueSource& source, const Settings& settings = {},
                            const Catalog& catalog = Catalog::built_in());

std::string to_table(const WindowSurvey& survey);
std::string to_json(const WindowSurvey& survey);

}  // namespace bitassay
