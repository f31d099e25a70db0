#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "command.h"
#include "entropy_json.h"

namespace bitassay::reports {
namespace {

std::string spell(const entropy::Conditioner& conditioner) {
  const auto& [n_in, n_out, nw, h_in, h_prime] = conditioner;
  return fmt::format("n_in={},n_out={},nw={}{}{}", n_in, n_out, nw,
                     h_in ? fmt::format(",h_in={}", *h_in) : "",
                     h_prime ? fmt::format(",h_prime={}", *h_prime) : "");
}

void add_entropy_options(std::vector<std::string>& words, const EntropySettings& settings) {
  const EntropySettings usual;
  const auto add = [&](bool needed, const char* option, const auto& value) {
    if (needed) words.insert(words.end(), {option, fmt::to_string(value)});
  };
  add(settings.track != usual.track, "--track", kTrackNames[int(settings.track)]);
  if (settings.conditioned) words.emplace_back("--conditioned");
  if (settings.truncate) words.emplace_back("--truncate");
  if (settings.low_bits) words.emplace_back("--low-bits");
  add(settings.claim.has_value(), "--claim", settings.claim.value_or(0));
  add(settings.count.has_value(), "--count", settings.count.value_or(0));
  if (settings.conditioner) add(true, "--conditioner", spell(*settings.conditioner));
  add(settings.shuffle_seed != usual.shuffle_seed, "--shuffle-seed", settings.shuffle_seed);
  add(settings.health_alpha != usual.health_alpha, "--health-alpha", settings.health_alpha);
}

}  // namespace

std::string command_for(const EntropyAssessment& assessment) {
  const auto& capture = assessment.capture;
  const auto& restarts = assessment.restart_capture;
  if ((capture && !capture->source.spec) || (restarts && !restarts->source.spec)) return "";
  std::vector<std::string> words{"bitassay", "entropy"};
  if (capture) add_source(words, *capture->source.spec);
  if (restarts) {
    SourceSpec spec = *restarts->source.spec;
    // Reading options hold for both, and cannot be given twice.
    if (capture && !spec.paths.empty()) {
      std::erase_if(spec.options, [&](const auto& option) {
        return capture->source.spec->options.contains(option.first);
      });
    }
    words.emplace_back("--restart");
    add_source(words, std::move(spec));
  }
  add_entropy_options(words, assessment.settings);
  return shell_command(std::move(words));
}

}  // namespace bitassay::reports
