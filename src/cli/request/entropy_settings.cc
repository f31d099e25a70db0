#include "cli/request/entropy_settings.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>

#include "cli/request/interpret.h"
#include "core/base/fail.h"
#include "entropy_json.h"

namespace bitassay::request {
namespace {

EntropySettings::Track parse_track(const std::string& text) {
  const std::string name = boost::replace_all_copy(boost::to_lower_copy(text), "_", "-");
  const auto* found = std::ranges::find(reports::kTrackNames, name);
  if (found == reports::kTrackNames.end()) fail("--track is '{}'; give non-iid, iid or both", text);
  return EntropySettings::Track(found - reports::kTrackNames.begin());
}

entropy::Conditioner parse_conditioner(const std::string& text) {
  std::vector<std::string> pairs;
  boost::split(pairs, boost::erase_all_copy(boost::to_lower_copy(text), " "),
               boost::is_any_of(","));
  KeyValues values;
  for (const std::string& pair : pairs) add_key_value(values, pair, "--conditioner");
  entropy::Conditioner conditioner;
  for (const auto& [key, value] : values) {
    if (key == "n_in" || key == "n_out" || key == "nw") {
      (key == "n_in" ? conditioner.n_in
       : key == "nw" ? conditioner.nw
                     : conditioner.n_out) = parse_count(value, key);
    } else if (key == "h_in" || key == "h_prime") {
      (key == "h_in" ? conditioner.h_in : conditioner.h_prime) = parse_real(value, key);
    } else {
      fail(
          "--conditioner has no '{}'; give n_in, n_out, nw, h_in and, unless it is vetted, h_prime",
          key);
    }
  }
  return conditioner;
}

}  // namespace

std::span<const Setting> entropy_options() {
  static const std::vector<Setting> kOptions{
      {"track", "non-iid|iid|both",
       "Which track of SP 800-90B to follow; iid also tests that the samples are independent and "
       "identically distributed. Default: non-iid",
       nullptr},
      {"claim", "H", "Fail unless each sample holds at least H bits of min-entropy", nullptr},
      {"conditioned", "",
       "The samples are a conditioner's output, so assess them only as a string of bits", nullptr},
      {"truncate", "",
       "Where the samples are assessed as a string of bits, use only its first 1,000,000", nullptr},
      {"count", "N",
       "How many samples to assess. Default: all of a file or pipe, and 1,000,000 from a generator "
       "or device",
       nullptr},
      {"low-bits", "",
       "Also estimate the lowest 1, 2, 3 and more bits of each sample, to help choose a --window",
       nullptr},
      {"restart", "FILE",
       "Run the restart test on this file: the first 1,000 samples after each of 1,000 restarts",
       nullptr},
      {"conditioner", "SIZES",
       "Compute the entropy of a conditioner's output from its sizes, such as "
       "n_in=512,n_out=256,nw=256,h_in=320. Add h_prime if it is not a vetted one",
       nullptr},
      {"health-alpha", "N",
       "Compute the health tests' cutoffs for a false-alarm rate of 2^-N. Default: 20", nullptr},
      {"shuffle-seed", "N",
       "The seed for the shuffles of the IID track's permutation test. Default: 0", nullptr},
  };
  return kOptions;
}

EntropySettings entropy_settings_from(const Arguments& arguments) {
  const Settings shared = settings_from(arguments);
  EntropySettings settings{.track = parse_track(arguments.value("track").value_or("non-iid")),
                           .conditioned = arguments.values.contains("conditioned"),
                           .truncate = arguments.values.contains("truncate"),
                           .count = count_from(arguments, "count"),
                           .low_bits = arguments.values.contains("low-bits"),
                           .shuffle_seed = count_from(arguments, "shuffle-seed").value_or(0),
                           .notes = shared.notes,
                           .show_command = shared.show_command,
                           .threads = shared.threads};
  if (const auto claim = arguments.value("claim")) settings.claim = parse_real(*claim, "--claim");
  if (const auto text = arguments.value("conditioner"))
    settings.conditioner = parse_conditioner(*text);
  if (const auto exponent = count_from(arguments, "health-alpha"))
    settings.health_alpha = int(std::min<std::uint64_t>(*exponent, 1000));
  return settings;
}

}  // namespace bitassay::request
