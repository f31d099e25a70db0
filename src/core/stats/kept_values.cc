#include "core/stats/kept_values.h"

#include "bitassay/settings.h"
#include "core/base/fail.h"
#include "core/base/text.h"

namespace bitassay::stats {

void check_kept_values(std::uint64_t items, std::uint64_t values_each, std::string_view noun) {
  if (items <= kMaxKeptPValues / values_each) return;
  fail("--p-values keeps at most {} values, which is {}; leave it out, or test fewer",
       with_commas(kMaxKeptPValues), count_of(kMaxKeptPValues / values_each, noun));
}

}  // namespace bitassay::stats
