#pragma once

#include <cstdint>
#include <string_view>

namespace bitassay::stats {

// Throws if --p-values would keep more than kMaxKeptPValues. `noun` says what an item is, such as
// "sequence", and `values_each` is above 0.
void check_kept_values(std::uint64_t items, std::uint64_t values_each, std::string_view noun);

}  // namespace bitassay::stats
