#pragma once

#include <string>

#include "bitassay/audit.h"
#include "json.h"

namespace bitassay::audit {

using reports::Json;

// Whether a recorded figure and a fresh one are the same. Mathematical libraries differ in their
// last digits, and in more of them far out in a tail.
bool agree(double a, double b);

inline constexpr const char* kEdited =
    "provenance.checksum: the result file was edited after it was written";

// Counts the differences between a saved result and a fresh one, and lists the first few.
class Differences {
 public:
  void add(const std::string& difference);
  // Takes in the outcome of one part of the file, with `prefix` before each of its differences.
  void add_part(const Verification& part, const std::string& prefix);
  // Compares each figure that `fresh` holds. `place` names it in a difference.
  void compare(const Json& saved, const Json& fresh, const std::string& place);

  Verification outcome;
};

}  // namespace bitassay::audit
