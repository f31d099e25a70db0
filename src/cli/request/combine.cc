#include "cli/request/combine.h"

#include <algorithm>

#include "core/base/fail.h"

namespace bitassay::request {

Contents combine(std::span<const std::string> names,
                 const std::function<Contents(std::size_t index)>& load) {
  Comparison all;
  std::vector<EntropyAssessment> entropy;
  for (std::size_t i = 0; i < names.size(); ++i) {
    Contents contents = load(i);
    if (auto* assessments = std::get_if<std::vector<EntropyAssessment>>(&contents)) {
      std::ranges::move(*assessments, std::back_inserter(entropy));
      continue;
    }
    if (auto* result = std::get_if<Result>(&contents)) contents = Comparison{{std::move(*result)}};
    auto* more = std::get_if<Comparison>(&contents);
    if (more == nullptr) {
      fail(
          "{} is not a run, a comparison or an entropy assessment, so it cannot be combined with "
          "others; report it alone",
          names[i]);
    }
    if (more->lot && (more->lot->members.size() > more->results.size() ||
                      !more->lot->pairs.empty() || !more->lot->groups.empty()))
      fail(
          "{} is a lot, whose findings would be lost if it were combined with others; report it "
          "alone",
          names[i]);
    std::ranges::move(more->results, std::back_inserter(all.results));
    std::ranges::move(more->throughputs, std::back_inserter(all.throughputs));
  }
  if (entropy.empty()) return all;
  if (all.results.empty()) return entropy;
  if (all.results.size() > 1) {
    fail(
        "an entropy assessment joins one run of its device, not {}; run all the batteries at once "
        "with --tests",
        all.results.size());
  }
  return join(std::move(all.results[0]), std::move(entropy));
}

}  // namespace bitassay::request
