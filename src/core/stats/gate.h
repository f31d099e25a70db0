#pragma once

#include <optional>
#include <vector>

#include "bitassay/lot.h"
#include "bitassay/result.h"

// Judging a result as one of many, in a lot or a sweep.
namespace bitassay::stats {

// The findings at the false-alarm rate `level`. A standard's own rule is not used, since it may
// fail one perfect source in ten. That battery's p-value decides instead.
std::vector<Finding> findings_at(const Result& result, double level);

// The result's verdict, with findings_at() in the place of any standard's own rule.
bool passes_but_for_chance(const Result& result, double level);

// The result as a member of a lot. Without a level, it fails the lot if its own verdict is FAIL.
LotMember member_of(const Result& result, std::optional<double> level);

}  // namespace bitassay::stats
