#pragma once

#include <cstdint>

#include "bitassay/result.h"

namespace bitassay::health {

// A stretch that a check has found, such as a stuck bit or a repeat. Two that touch are joined if
// they have the same `kind`.
struct Run : Stretch {
  std::uint64_t kind = 0;
  std::uint64_t value = 0;  // The stuck value, for the finding's text.
};

// The longest of the runs of one block, or of many, where a run may go on from block to block.
struct Longest {
  // In the input's order.
  void add(const Run& run) {
    if (count++ == 0) first = run;
    last = run;
    if (run.size() > longest.size()) longest = run;
  }

  void append(Longest next) {
    if (next.count == 0) return;
    if (count > 0 && next.first.kind == last.kind && next.first.begin <= last.end) {
      Run joined = last;
      joined.end = next.first.end;
      if (joined.size() > next.longest.size()) next.longest = joined;
      if (next.count-- == 1) next.last = joined;
    }
    count += next.count;
    last = next.last;
    if (next.longest.size() > longest.size()) longest = next.longest;
  }

  std::uint64_t count = 0;
  Run first;
  Run longest;
  Run last;
};

}  // namespace bitassay::health
