#pragma once

#include <string>
#include <vector>

#include "bitassay/catalog.h"
#include "json.h"

// What cannot be compared: figures that this version computes differently from the one that saved
// a result, and those that need the values behind saved bits.
namespace bitassay::audit {

using reports::Json;

// Whether a battery with a span has a test that was revised since the result. The others' share of
// the rate, and where it stops, then differ too.
bool is_outdated(const BatteryResult& battery, const Catalog& catalog);

// Takes out of both what this version computes differently, or in addition, and names the former.
void drop_what_changed(Json& saved, Json& fresh, std::vector<std::string>& unchecked);

// Saved bits do not hold the values behind them. Without those, the batteries' shares differ too.
void drop_batteries_of_values(Json& saved, Json& fresh, std::vector<std::string>& unchecked);

// A battery of values runs by default now, but must not join a run that was made without it.
Catalog as_recorded(Catalog catalog, const std::vector<std::string>& recorded_ids);

}  // namespace bitassay::audit
