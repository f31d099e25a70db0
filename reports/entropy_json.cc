#include "entropy_json.h"

#include <algorithm>
#include <cmath>

#include "core/base/fail.h"
#include "json_members.h"
#include "provenance_json.h"

namespace bitassay::entropy {

using reports::Json;

BITASSAY_JSON(ChiSquare, statistic, df, p_value)
BITASSAY_JSON(RepeatTest, p_collision, length, p_value)
BITASSAY_JSON(Conditioner, n_in, n_out, nw, h_in, h_prime)
BITASSAY_JSON(HealthTest, cutoff, highest, alarms, first_alarm, expected_alarms)
BITASSAY_JSON(Health, entropy, alpha_exponent, window, repetition_count, adaptive_proportion)
BITASSAY_JSON(PerfectScore, low, median, high)

// Counts are written as whole numbers.
static Json figure_json(double value) {
  return value == std::floor(value) && std::abs(value) < 0x1p53 ? Json(std::int64_t(value))
                                                                : Json(value);
}

// The entropies are `owner`'s member `name`, and the counts behind them are under "figures".
static void put_estimates(Json& owner, const char* name, const Estimates& estimates) {
  Json entropies;
  Json figures = Json::object();
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    const std::string key(kEstimators[i].key);
    entropies[key] = estimates[i] ? Json(estimates[i]->entropy) : Json();
    if (!estimates[i]) continue;
    for (const auto& [figure, value] : estimates[i]->figures)
      figures[key][figure] = figure_json(value);
  }
  owner[name] = std::move(entropies);
  owner["figures"][name] = std::move(figures);
}

static Estimates estimates_at(const Json& owner, const char* name) {
  Estimates estimates;
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    const std::string key(kEstimators[i].key);
    if (const Json& entropy = owner.at(name).at(key); !entropy.is_null())
      estimates[i] = {entropy.get<double>(), owner.at("figures").at(name).at(key)};
  }
  return estimates;
}

static void to_json(Json& json, const MinEntropy& found) {
  json = {{"h_assessed", found.h_assessed},
          {"h_original", found.h_original},
          {"h_bitstring", found.h_bitstring},
          {"literal", {}},
          {"bitstring", {}}};
  put_estimates(json, "literal", found.literal);
  put_estimates(json, "bitstring", found.bitstring);
}

static void from_json(const Json& json, MinEntropy& found) {
  found = {estimates_at(json, "literal"), estimates_at(json, "bitstring")};
  json.at("h_original").get_to(found.h_original);
  json.at("h_bitstring").get_to(found.h_bitstring);
  json.at("h_assessed").get_to(found.h_assessed);
}

static void to_json(Json& json, const IidTests& tests) {
  json = {{"passed", tests.passed()},
          {"chi_square_passed", tests.chi_square_passed()},
          {"lrs_passed", tests.lrs_passed()},
          {"permutation_passed", tests.permutation_passed()},
          {"mean", tests.mean},
          {"median", tests.median},
          {"independence", tests.independence},
          {"goodness_of_fit", tests.goodness_of_fit},
          {"lrs", tests.lrs}};
  for (std::size_t i = 0; i < kStatistics.size(); ++i) {
    const Standing& standing = tests.statistics[i];
    json["statistics"][std::string(kStatistics[i].key)] = figure_json(standing.value);
    json["shuffles"].push_back({{"statistic", kStatistics[i].key},
                                {"above", standing.above},
                                {"equal", standing.equal},
                                {"below", standing.below},
                                {"passed", standing.passed},
                                {"distance", standing.distance}});
  }
}

static void from_json(const Json& json, IidTests& tests) {
  tests = {json.at("mean"), json.at("median"), json.at("independence"), json.at("goodness_of_fit"),
           json.at("lrs")};
  for (std::size_t i = 0; i < kStatistics.size(); ++i) {
    const Json& shuffles = json.at("shuffles").at(i);
    Standing& standing = tests.statistics[i];
    standing = {json.at("statistics").at(std::string(kStatistics[i].key)), shuffles.at("above"),
                shuffles.at("equal"), shuffles.at("below")};
    shuffles.at("passed").get_to(standing.passed);
    shuffles.at("distance").get_to(standing.distance);
  }
}

static void to_json(Json& json, const Restart& restart) {
  json = {{"passed", restart.passed()},
          {"h_assessed", restart.h_assessed},
          {"h_initial", restart.h_initial},
          {"sanity_passed", restart.sanity_passed()},
          {"x_max", restart.x_max},
          {"x_cutoff", restart.x_cutoff},
          {"x_value", restart.x_value},
          {"x_in_column", restart.x_in_column},
          {"x_index", restart.x_index},
          {"h_rows", restart.h_rows},
          {"h_columns", restart.h_columns},
          {"rows", {}},
          {"columns", {}},
          {"iid_tests", restart.iid_tests}};
  put_estimates(json, "rows", restart.rows);
  put_estimates(json, "columns", restart.columns);
}

static void from_json(const Json& json, Restart& restart) {
  restart = {json.at("h_initial"),       json.at("x_max"),
             json.at("x_cutoff"),        json.at("x_value"),
             json.at("x_in_column"),     json.at("x_index"),
             estimates_at(json, "rows"), estimates_at(json, "columns")};
  json.at("h_rows").get_to(restart.h_rows);
  json.at("h_columns").get_to(restart.h_columns);
  json.at("h_assessed").get_to(restart.h_assessed);
  json.at("iid_tests").get_to(restart.iid_tests);
  if (restart.sanity_passed() && !(restart.h_rows && restart.h_columns))
    fail("its restart test lacks an estimate");
}

static void to_json(Json& json, const Conditioning& conditioning) {
  json = conditioning.conditioner;
  json.update({{"h_out", conditioning.h_out}, {"full_entropy", conditioning.full_entropy}});
}

static void from_json(const Json& json, Conditioning& conditioning) {
  conditioning = {json.get<Conditioner>(), json.at("h_out"), json.at("full_entropy")};
}

}  // namespace bitassay::entropy

namespace bitassay {

using reports::Json;

BITASSAY_JSON(PartEstimate, offset, width, entropy, estimator)

static void to_json(Json& json, const IidAssessment& iid) {
  json = iid.tests;
  json.update(Json(iid.estimate));
}

static void from_json(const Json& json, IidAssessment& iid) {
  iid = {json.get<entropy::MinEntropy>(), json.get<entropy::IidTests>()};
}

static void to_json(Json& json, const CaptureInfo& info) {
  const Json source = reports::source_info_json(info.source);
  json = {{"name", source["name"]},
          {"read_as", source["read_as"]},
          {"samples", info.samples},
          {"width", info.width},
          {"values", info.values},
          {"sha256", info.sha256},
          {"supply", source["supply"]},
          {"spec", source["spec"]},
          {"files", reports::digests_json(info.files)}};
}
static void from_json(const Json& json, CaptureInfo& info) {
  info = {reports::source_info_from(json),
          reports::digests_from(json.at("files")),
          json.at("sha256"),
          json.at("samples"),
          json.at("width"),
          json.at("values")};
  if (info.width < 1 || info.width > 8) fail("its width cannot be right");
}

static void to_json(Json& json, const EntropySettings& settings) {
  json = {
      {"track", reports::kTrackNames[int(settings.track)]},
      {"conditioned", settings.conditioned},
      {"truncate", settings.truncate},
      {"claim", settings.claim},
      {"count", settings.count},
      {"low_bits", settings.low_bits},
      {"conditioner", settings.conditioner},
      {"shuffle_seed", std::to_string(settings.shuffle_seed)},  // A double cannot hold them all.
      {"health_alpha", settings.health_alpha}};
}

static void from_json(const Json& json, EntropySettings& settings) {
  settings = {
      .track = reports::enum_named<EntropySettings::Track>(reports::kTrackNames, json.at("track")),
      .conditioned = json.at("conditioned"),
      .truncate = json.at("truncate"),
      .low_bits = json.at("low_bits"),
      .shuffle_seed = parse_count(json.at("shuffle_seed").get<std::string>(), "its seed"),
      .health_alpha = json.at("health_alpha")};
  json.at("claim").get_to(settings.claim);
  json.at("count").get_to(settings.count);
  json.at("conditioner").get_to(settings.conditioner);
}

namespace reports {
namespace {

// Calls visit(key, member) for each member that is written as it is.
template <class Assessment, class Visit>
void for_each_stored_member(Assessment& assessment, Visit visit) {
  visit("version", assessment.version);
  visit("source", assessment.capture);
  visit("restart_source", assessment.restart_capture);
  visit("settings", assessment.settings);
  visit("perfect", assessment.perfect);
  visit("non_iid", assessment.non_iid);
  visit("iid", assessment.iid);
  visit("restart", assessment.restart);
  visit("restart_iid", assessment.restart_iid);
  visit("conditioning", assessment.conditioning);
  visit("health", assessment.health);
  visit("drift", assessment.drift);
  visit("low_bits", assessment.low_bits);
  visit("notes", assessment.notes);
}

}  // namespace

Json assessment_json(const EntropyAssessment& assessment) {
  Json json{{"format", kEntropyFormat},
            {"min_entropy", assessment.min_entropy()},
            {"passed", assessment.passed()}};
  for_each_stored_member(assessment,
                         [&](const char* key, const auto& member) { json[key] = member; });
  json["provenance"] = {{"time", assessment.time},
                        {"platform", assessment.platform},
                        {"notes", assessment.settings.notes},
                        {"checksum", ""}};
  json["provenance"]["checksum"] = checksum(json);
  return json;
}

EntropyAssessment assessment_from(const Json& json) {
  EntropyAssessment assessment;
  for_each_stored_member(assessment,
                         [&](const char* key, auto& member) { json.at(key).get_to(member); });
  const Json& provenance = json.at("provenance");
  provenance.at("time").get_to(assessment.time);
  provenance.at("platform").get_to(assessment.platform);
  provenance.at("notes").get_to(assessment.settings.notes);
  if (assessment.capture.has_value() != (assessment.main_estimate() != nullptr) ||
      (assessment.main_restart() != nullptr && !assessment.restart_capture) ||
      !(assessment.capture || assessment.main_restart() != nullptr || assessment.conditioning)) {
    fail("its samples and its estimates do not match");
  }
  return assessment;
}

std::vector<const Json*> assessments_in(const Json& json) {
  if (!json.contains("assessments")) return {&json};
  std::vector<const Json*> all;
  for (const Json& one : json["assessments"]) all.push_back(&one);
  if (all.empty()) fail("it holds no assessment");
  return all;
}

std::vector<EntropyAssessment> assessments_from(const Json& json) {
  std::vector<EntropyAssessment> all;
  for (const Json* one : assessments_in(json)) {
    check_unedited(*one);
    all.push_back(assessment_from(*one));
  }
  return all;
}

}  // namespace reports

std::string to_json(const std::vector<EntropyAssessment>& assessments) {
  Json all = Json::array();
  for (const EntropyAssessment& assessment : assessments)
    all.push_back(reports::assessment_json(assessment));
  return reports::print(
      all.size() == 1 ? all[0] : Json{{"format", reports::kEntropyFormat}, {"assessments", all}});
}

}  // namespace bitassay
