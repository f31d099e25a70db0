// The JSON of NIST's ea_non_iid, ea_iid, ea_restart and ea_conditioning.
#include <algorithm>
#include <array>
#include <cctype>

#include "core/base/fail.h"
#include "entropy_json.h"

namespace bitassay {
namespace {

using reports::Json;

constexpr std::array kNistCaseNames{"Most Common Value",
                                    "Collision Test (for bit strings only)",
                                    "Markov Test (for bit strings only)",
                                    "Compression Test (for bit strings only)",
                                    "T-Tuple Test",
                                    "LRS Test",
                                    "Multi Most Common in Window Test",
                                    "Lag Prediction Test",
                                    "Multi Markov Model with Counting Test (MultiMMC)",
                                    "LZ78Y Test"};

// A figure that was not computed is absent.
void put_computed(Json& json, const char* key, std::optional<double> value) {
  if (value) json[key] = *value;
}

void put_computed(Json& json, const char* key, const std::optional<entropy::Estimate>& estimate) {
  if (estimate) json[key] = estimate->entropy;
}

void put_mode(Json& json, const entropy::Estimates& estimates) {
  const auto& estimate = estimates[entropy::kMostCommonValue];
  if (!estimate) return;
  auto figures = estimate->figures;
  json.update({{"mcvEstimateMode", figures["count"]},
               {"mcvEstimatePHat", figures["p"]},
               {"mcvEstimatePU", figures["p_upper"]}});
}

Json overall_case(const entropy::MinEntropy& found) {
  Json json{{"hAssessed", found.h_assessed}};
  put_computed(json, "hOriginal", found.h_original);
  put_computed(json, "hBitstring", found.h_bitstring);
  return json;
}

Json non_iid_cases(const entropy::MinEntropy& found, int width) {
  Json cases;
  for (std::size_t i = 0; i < kNistCaseNames.size(); ++i) {
    std::array keys{"hOriginal", "hBitstring"};
    if (i == entropy::kTTuple) keys = {"tTupleRes", "binTTupleRes"};
    if (i == entropy::kLongestRepeat) keys = {"lrsRes", "binLrsRes"};
    Json json{{"testCaseDesc", kNistCaseNames[i]}};
    put_computed(json, keys[0], found.literal[i]);
    put_computed(json, keys[1], found.bitstring[i]);
    cases.push_back(std::move(json));
  }
  put_mode(cases[0], found.h_original ? found.literal : found.bitstring);
  cases.push_back(overall_case(found));
  cases.back().update({{"testCaseDesc", "Overall"}, {"dataWordSize", width}});
  return cases;
}

Json shuffle_counts(const entropy::IidTests& tests) {
  Json all;
  for (const auto side :
       {&entropy::Standing::above, &entropy::Standing::equal, &entropy::Standing::below}) {
    Json counts{{"iteration", all.size()}};
    for (std::size_t i = 0; i < tests.statistics.size(); ++i)
      counts[std::string(entropy::kStatistics[i].nist_key)] = tests.statistics[i].*side;
    all.push_back(std::move(counts));
  }
  return all;
}

void put_iid_tests(Json& json, std::span<const entropy::IidTests> all) {
  if (all.empty()) return;
  json.update(
      {{"mean", all[0].mean},
       {"median", all[0].median},
       {"passedChiSquareTests", std::ranges::all_of(all, &entropy::IidTests::chi_square_passed)},
       {"passedLongestRepeatedSubstringTest",
        std::ranges::all_of(all, &entropy::IidTests::lrs_passed)},
       {"passedIidPermutationTests", std::ranges::all_of(all, [](const entropy::IidTests& tests) {
          return tests.permutation_passed() == true;
        })}});
  for (const entropy::IidTests& tests : all) {
    for (const Json& counts : shuffle_counts(tests))
      json["permutationTestResults"].push_back(counts);
  }
}

Json iid_cases(const IidAssessment& iid, const CaptureInfo& capture) {
  Json json = overall_case(iid.estimate);
  json["testCaseDesc"] = "";
  if (!iid.tests.passed()) json.erase("hAssessed");  // NIST's tool gives one all the same.
  if (capture.values == 2) json["binary"] = true;
  put_iid_tests(json, {&iid.tests, 1});
  return Json::array({json});
}

Json restart_cases(const entropy::Restart& restart, int width) {
  Json cases = Json::array();
  if (!restart.passed()) return cases;
  for (std::size_t i = 0; i < kNistCaseNames.size(); ++i) {
    if (!restart.rows[i] && !restart.columns[i]) continue;
    Json json{{"testCaseDesc", kNistCaseNames[i]}, {"dataWordSize", width}};
    put_computed(json, "h_r", restart.rows[i]);
    put_computed(json, "h_c", restart.columns[i]);
    cases.push_back(std::move(json));
  }
  cases.push_back({{"testCaseDesc", "Overall"},
                   {"h_r", restart.h_rows},
                   {"h_c", restart.h_columns},
                   {"h_i", restart.h_initial}});
  put_iid_tests(cases.back(), restart.iid_tests);
  return cases;
}

Json conditioning_cases(const entropy::Conditioning& conditioning) {
  const auto& [n_in, n_out, nw, h_in, h_prime] = conditioning.conditioner;
  Json json{{"testCaseDesc", "Overall"}, {"n_in", n_in}, {"n_out", n_out},
            {"nw", std::min(nw, n_in)},  {"h_in", h_in}, {"h_out", conditioning.h_out}};
  put_computed(json, "h_p", h_prime);
  return Json::array({json});
}

}  // namespace

void check_fits_nist_json(const EntropySettings& settings, std::size_t sources) {
  // NIST's conditioning program can measure the conditioned samples itself.
  const bool measures = settings.conditioner && settings.conditioned && sources == 1;
  const std::size_t programs =
      (measures ? 0 : sources) + (settings.restart ? 1 : 0) + (settings.conditioner ? 1 : 0);
  if (programs != 1 || settings.track == EntropySettings::Track::kBoth) {
    fail(
        "NIST's JSON holds the work of one of its programs: one source on one track, a restart "
        "test, or a conditioner; ask for them one at a time");
  }
}

std::string to_nist_json(const EntropyAssessment& assessment) {
  EntropySettings settings = assessment.settings;
  if (assessment.restart_capture) settings.restart.emplace();
  check_fits_nist_json(settings, assessment.capture ? 1 : 0);
  std::string time = assessment.time;
  std::erase_if(time, [](unsigned char c) { return std::isdigit(c) == 0; });
  // The first member marks the file as ours, so that a later run may replace it.
  Json json{{"format", "bitassay-entropy-as-nist/1"},
            {"IID", settings.track == EntropySettings::Track::kIid},
            {"toolVersion", "bitassay " + assessment.version},
            {"type", ""},
            {"commandline", reports::command_for(assessment)},
            {"dateTimeStamp", time},
            {"errorLevel", 0}};
  if (const auto& read = assessment.capture ? assessment.capture : assessment.restart_capture) {
    json.update({{"filename", read->source.name},
                 {"sha256", read->files.empty() ? read->sha256 : read->files[0].sha256}});
  }
  if (assessment.conditioning) {
    json.update(
        {{"type", "Conditioning"}, {"testCases", conditioning_cases(*assessment.conditioning)}});
  } else if (const entropy::Restart* restart = assessment.main_restart()) {
    json.update({{"type", "Restart"},
                 {"testCases", restart_cases(*restart, assessment.restart_capture->width)}});
    if (!restart->passed()) {
      json.update(
          {{"errorLevel", -1},
           {"errorMessage", restart->sanity_passed() ? "min(H_r, H_c) is below H_I / 2."
                                                     : "The restart sanity check failed."}});
    }
  } else if (assessment.iid) {
    json["testCases"] = iid_cases(*assessment.iid, *assessment.capture);
  } else {
    json["testCases"] = non_iid_cases(*assessment.non_iid, assessment.capture->width);
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace bitassay
