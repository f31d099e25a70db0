#pragma once

#include "bitassay/lot.h"
#include "json.h"

// The member `lot` of a comparison's result file: docs/lots.md.
namespace bitassay::reports {

Json lot_json(const Lot& lot);
// `results` is how many the file holds. Throws as result_from() does.
Lot lot_from(const Json& json, std::size_t results);

}  // namespace bitassay::reports
