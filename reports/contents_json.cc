#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "bitassay/report.h"
#include "core/base/fail.h"
#include "core/base/read_file.h"
#include "entropy_json.h"
#include "json_members.h"
#include "lot_json.h"
#include "streams_json.h"
#include "survival.h"
#include "sweep_json.h"

// Every kind of result file but the single run's, in both directions.
namespace bitassay {

using reports::Json;

static void to_json(Json& json, const Result& result) { json = reports::result_json(result); }
static void from_json(const Json& json, Result& result) { result = reports::result_from(json); }

static void to_json(Json& json, const Series& series) {
  json = {{"name", series.name}, {"x", series.x}, {"y", series.y}};
}
static void from_json(const Json& json, Series& series) {
  series = {json.at("name"), json.at("x"), json.at("y")};
  if (series.x.size() != series.y.size()) fail("a series has unequal numbers of x and y");
}

BITASSAY_JSON(Throughput, source, preparation_seconds, bits_per_second)
BITASSAY_JSON(Fit, distance, p_value)
BITASSAY_JSON(Diagnostic, name, p_value, failed, value, ideal, detail, plot)
BITASSAY_JSON(Diagnosis, source, read_as, values, sha256, false_alarm_rate, passed, diagnostics)
BITASSAY_JSON(RnsRecipe, seed, moduli, count, largest, domains)
BITASSAY_JSON(ClusterValidity, k, wcss, silhouette, calinski_harabasz, davies_bouldin)
BITASSAY_JSON(FoldScores, log_loss, accuracy, f1)
BITASSAY_JSON(PhaseCost, phase, is_online, seconds)
BITASSAY_JSON(GridTrial, classifier, parameters, log_loss, chosen)
BITASSAY_JSON(ClassifierScores, classifier, accuracy, precision, recall, f1, confusion,
              training_volleys, validation_volleys)
BITASSAY_JSON(RnsReport, model_path, model_sha256, recipe, clusters, cluster_sizes, grid, scores,
              seconds)
BITASSAY_JSON(Shard, index, count)
BITASSAY_JSON(Gate, baseline, any)
BITASSAY_JSON(Checkpoint, name, content, iteration, result, error, unfinished, screened, regressed,
              broken, deleted)
BITASSAY_JSON(Sweep, passed, summary, first_bad, first_passing, last_passing, best, notes,
              settings_key, gate, shard, listing, checkpoints, losses, baseline, confirmations)

namespace {

constexpr const char* kComparisonFormat = "bitassay-comparison/1";
constexpr const char* kDiagnosisFormat = "bitassay-diagnosis/1";
constexpr const char* kRnsReportFormat = "bitassay-rns-report/1";

// Results, with what the command that made them adds. A result takes ten times as much memory
// parsed as it does as text, so they are converted one at a time.
void print_comparison(const char* key, Json details, std::ranges::input_range auto&& results,
                      const reports::WritePiece& write) {
  Json document{{"format", kComparisonFormat}};
  document[key] = std::move(details);
  const std::string head = reports::print(document);
  write(std::string_view(head).substr(0, head.rfind("\n}")));
  write(",\n  \"results\": [");
  bool is_first = true;
  for (const Result& result : results) {
    write(std::exchange(is_first, false) ? "\n    " : ",\n    ");
    write(reports::print_nested(reports::result_json(result), 2));
  }
  write(is_first ? "]\n}\n" : "\n  ]\n}\n");
}

std::string print_comparison(const char* key, Json details, const std::vector<Result>& results) {
  std::string text;
  print_comparison(key, std::move(details), results,
                   [&](std::string_view piece) { text += piece; });
  return text;
}

WindowSurvey survey_from(const Json& json, std::vector<Result> results) {
  WindowSurvey survey;
  json.at("source").get_to(survey.source.name);
  survey.type = {.width = json.at("width"), .is_float = json.at("is_float")};
  if (survey.type.width < 1 || survey.type.width > 64) fail("its width cannot be right");
  json.at("values_searched").get_to(survey.values_searched);
  json.at("values_held_back").get_to(survey.values_held_back);
  json.at("widest").get_to(survey.widest);
  json.at("notes").get_to(survey.notes);
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Json& trial = json.at("trials").at(i);
    const std::string role = trial.at("role");
    WindowTrial read{trial.at("window"), 0, 0,
                     trial.at("share_of_ones").get<std::optional<double>>().value_or(NAN),
                     std::move(results[i])};
    std::sscanf(read.window.c_str(), "%2d:%2d", &read.high, &read.low);
    (role == "position"    ? survey.positions
     : role == "candidate" ? survey.candidates
                           : survey.confirmations)
        .push_back(std::move(read));
  }
  if (survey.positions.empty() || (survey.widest && survey.confirmations.empty()))
    fail("some of its trials are missing");
  return survey;
}

// A checkpoint has the member "alarms" only where this does not hold, as with several training
// runs.
bool alarms_by_default(const Sweep& sweep, std::size_t place) {
  return sweep.first_bad && place >= *sweep.first_bad && sweep.checkpoints[place].regressed;
}

Json sweep_details(const Sweep& sweep) {
  Json json = sweep;
  for (std::size_t i = 0; i < sweep.checkpoints.size(); ++i) {
    if (const bool alarms = sweep.checkpoints[i].alarms; alarms != alarms_by_default(sweep, i))
      json["checkpoints"][i]["alarms"] = alarms;
  }
  if (sweep.closest) json["closest"] = *sweep.closest;
  if (sweep.control) json["control"] = *sweep.control;
  return json;
}

Sweep sweep_from(const Json& json, std::vector<Result> results) {
  Sweep sweep = json;
  for (std::size_t i = 0; i < sweep.checkpoints.size(); ++i)
    sweep.checkpoints[i].alarms =
        json["checkpoints"][i].value("alarms", alarms_by_default(sweep, i));
  sweep.results = std::move(results);
  if (json.contains("closest")) json["closest"].get_to(sweep.closest);
  if (json.contains("control"))
    sweep.control = std::make_shared<const Result>(reports::result_from(json["control"]));
  std::size_t next = 0;
  bool in_order = true;
  for (const Checkpoint& checkpoint : sweep.checkpoints)
    in_order &= !checkpoint.result || checkpoint.result == next++;
  const auto has_result = [&](std::optional<std::size_t> place) {
    return !place || (*place < sweep.checkpoints.size() && sweep.checkpoints[*place].result);
  };
  const Shard shard = sweep.shard.value_or(Shard{});
  if (!in_order || next != sweep.results.size() ||
      !std::ranges::all_of(std::array{sweep.best, sweep.closest, sweep.first_bad,
                                      sweep.first_passing, sweep.last_passing},
                           has_result) ||
      shard.index >= shard.count || shard.count > kMaxShards) {
    fail("its checkpoints and its results do not match");
  }
  return sweep;
}

Contents comparison_from(const Json& json, std::vector<Result> results) {
  for (const Json& result : json.at("results").get_ref<const Json::array_t&>())
    results.push_back(reports::result_from(result));
  if (json.contains("windows")) return survey_from(json["windows"], std::move(results));
  if (json.contains("sweep")) return sweep_from(json["sweep"], std::move(results));
  if (json.contains("streams")) return reports::streams_from(json["streams"], std::move(results));
  if (json.contains("training")) {
    const Json& training = json["training"];
    return WganReport{training.at("best"),
                      training.at("made_of"),
                      0,
                      training.at("fit"),
                      training.at("untrained_fit"),
                      std::move(results),
                      training.value("losses", Json::array()),
                      training.value("quantiles", Json::array())};
  }
  Comparison comparison{std::move(results), json.at("comparison").at("throughputs")};
  if (json["comparison"].contains("lot")) {
    comparison.lot = reports::lot_from(json["comparison"]["lot"], comparison.results.size());
  } else if (comparison.results.empty() && comparison.throughputs.empty()) {
    fail("it holds no result");
  }
  return comparison;
}

// The folds and the costs are not in every file.
RnsReport rns_report_from(const Json& json) {
  RnsReport report = json;
  report.costs = json.value("costs", std::vector<PhaseCost>());
  for (std::size_t i = 0; i < report.grid.size(); ++i)
    report.grid[i].folds = json["grid"][i].value("folds", std::vector<FoldScores>());
  return report;
}

// `results` are those that were taken out of it while it was parsed.
std::optional<Contents> contents_from(const Json& json, std::vector<Result> results) {
  const Json format = json.is_object() ? json.value("format", Json()) : Json();
  if (format == reports::kResultFormat) return reports::result_from(json);
  if (format == kComparisonFormat) return comparison_from(json, std::move(results));
  if (format == reports::kEntropyFormat) return reports::assessments_from(json);
  if (format == reports::kDeviceFormat)
    return join(reports::result_from(json.at("run")), reports::assessments_from(json));
  if (format == kRnsReportFormat) return rns_report_from(json);
  if (format != kDiagnosisFormat) return std::nullopt;
  std::vector<Diagnosis> diagnoses = json.at("sources");
  if (diagnoses.empty()) fail("it holds no source");
  for (std::size_t i = 0; i < diagnoses.size(); ++i) {
    diagnoses[i].notes = json["sources"][i].value("notes", std::vector<std::string>());
    diagnoses[i].picture = reports::from_hex(json["sources"][i].at("picture"));
    if (!std::ranges::equal(diagnoses[i].diagnostics, diagnoses[0].diagnostics, {},
                            &Diagnostic::name, &Diagnostic::name)) {
      fail("its sources have different diagnostics");
    }
  }
  return diagnoses;
}

}  // namespace

std::string to_json(const Comparison& comparison) {
  const std::vector<Result>& results = comparison.results;
  Json differences;
  const std::optional<Lot>& lot = comparison.lot;
  if (!results.empty() && (lot ? lot->members.size() : results.size()) <= kMaxKeptResults) {
    differences = Json::array();
    const Settings& settings = lot ? lot->settings : results[0].settings;
    for (const Difference& one : find_differences(results, settings.false_alarm_rate)) {
      differences.push_back({{"better", one.better},
                             {"worse", one.worse},
                             {"test", one.test},
                             {"label", one.label},
                             {"p_value", one.p_value}});
    }
  }
  Json details{{"throughputs", comparison.throughputs}, {"differences", differences}};
  for (const reports::Standing& one : reports::rank_by_survival(comparison)) {
    details["ranking"].push_back({{"source", one.source},
                                  {"name", one.name},
                                  {"rank", one.rank},
                                  {"bits", one.bits},
                                  {"failed", one.failed}});
  }
  if (lot) details["lot"] = reports::lot_json(*lot);
  return print_comparison("comparison", std::move(details), results);
}

std::string to_json(const DeviceReport& report) {
  Json assessments = Json::array();
  for (const EntropyAssessment& one : report.entropy)
    assessments.push_back(reports::assessment_json(one));
  return reports::print({{"format", reports::kDeviceFormat},
                         {"passed", report.passed()},
                         {"run", report.run},
                         {"assessments", assessments}});
}

std::string to_json(const StreamStudy& study) {
  return print_comparison("streams", reports::streams_json(study), study.results);
}

std::string to_json(const Sweep& sweep) {
  std::string text;
  reports::print_sweep(sweep, [&](std::string_view piece) { text += piece; });
  return text;
}

void reports::print_sweep(const Sweep& sweep, const WritePiece& write) {
  auto results = sweep.checkpoints |
                 std::views::filter([](const Checkpoint& one) { return one.result.has_value(); }) |
                 std::views::transform(std::bind_front(&Sweep::whole_result, &sweep));
  print_comparison("sweep", sweep_details(sweep), results, write);
}

std::string to_json(const WganReport& report) {
  return print_comparison("training",
                          {{"best", report.best_path},
                           {"made_of", report.best_made_of},
                           {"fit", report.fit},
                           {"untrained_fit", report.untrained_fit},
                           {"losses", report.losses},
                           {"quantiles", report.quantiles}},
                          report.results);
}

std::string to_json(const WindowSurvey& survey) {
  Json trials = Json::array();
  std::vector<Result> results;
  const auto add = [&](const char* role, const std::vector<WindowTrial>& group) {
    for (const WindowTrial& trial : group) {
      trials.push_back({{"role", role},
                        {"window", trial.window},
                        {"share_of_ones", trial.share_of_ones},
                        {"passed", trial.result.verdict.passed}});
      results.push_back(trial.result);
    }
  };
  add("position", survey.positions);
  add("candidate", survey.candidates);
  add("confirmation", survey.confirmations);
  return print_comparison("windows",
                          {{"source", survey.source.name},
                           {"width", survey.type.width},
                           {"is_float", survey.type.is_float},
                           {"values_searched", survey.values_searched},
                           {"values_held_back", survey.values_held_back},
                           {"widest", survey.widest},
                           {"notes", survey.notes},
                           {"trials", trials}},
                          results);
}

std::string to_json(const RnsReport& report) {
  Json json{{"format", kRnsReportFormat}};
  json.update(report);
  if (!report.costs.empty()) json["costs"] = report.costs;
  for (std::size_t i = 0; i < report.grid.size(); ++i) {
    if (!report.grid[i].folds.empty()) json["grid"][i]["folds"] = report.grid[i].folds;
  }
  return reports::print(json);
}

std::string to_json(const std::vector<Diagnosis>& diagnoses) {
  Json sources = diagnoses;
  for (std::size_t i = 0; i < diagnoses.size(); ++i) {
    if (!diagnoses[i].notes.empty()) sources[i]["notes"] = diagnoses[i].notes;
    sources[i]["picture"] = reports::to_hex(diagnoses[i].picture);
  }
  return reports::print({{"format", kDiagnosisFormat}, {"sources", sources}});
}

Contents parse_report(std::string_view json, const std::string& name) {
  try {
    std::vector<std::string> repeated_keys;
    std::vector<Result> results;
    const Json parsed = reports::parse(json, name, repeated_keys, [&](const Json& result) {
      if (repeated_keys.empty()) results.push_back(reports::result_from(result));
    });
    if (!repeated_keys.empty())
      fail("the key '{}' appears twice, so it was edited", repeated_keys[0]);
    if (auto contents = contents_from(parsed, std::move(results))) return std::move(*contents);
  } catch (const Json::exception& error) {
    fail("{} is not a whole result file: {}; give a .json file that -o wrote", name, error.what());
  } catch (const Error& error) {
    fail("{} is damaged: {}; restore it, or run it again", name, error.what());
  }
  fail(
      "{} is in no format that this version of bitassay writes; give a .json file that -o wrote, "
      "or upgrade",
      name);
}

Contents load_report(const std::string& path) {
  return parse_report(read_file(path, reports::kLargestResultFile), path);
}

}  // namespace bitassay
