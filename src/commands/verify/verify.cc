#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <filesystem>

#include "bitassay/audit.h"
#include "bitassay/compare.h"
#include "bitassay/run.h"
#include "commands/compare/seeded_spec.h"
#include "commands/verify/assessments.h"
#include "commands/verify/differences.h"
#include "commands/verify/older_results.h"
#include "commands/verify/origin.h"
#include "core/base/fail.h"
#include "core/base/read_file.h"
#include "core/settings/repeat.h"
#include "entropy_json.h"
#include "input/byte_stream.h"
#include "json.h"
#include "lot_json.h"
#include "provenance_json.h"
#include "streams_json.h"

namespace bitassay {
namespace audit {
namespace {

using reports::is_edited;

bool is_lot(const Json& json) { return json.contains(Json::json_pointer("/comparison/lot")); }

bool can_be_repeated(const Json& json) {
  if (!json.is_object()) return false;
  const Json format = json.value("format", Json());
  if (format == reports::kResultFormat || format == reports::kEntropyFormat ||
      format == reports::kDeviceFormat)
    return true;
  return is_lot(json) || json.contains("streams") ||
         (!json.value("results", Json::array()).empty() && !json.contains("windows"));
}

// For input so changed that it cannot be run.
void compare_files(const Json& saved, const Origin& origin, Differences& differences) {
  const Json& source = saved.at("source");
  const std::vector<std::string>& paths = origin.spec.paths;
  if (origin.is_saved_bits && hashes_in(saved).contains(input::digest_file(paths[0]).sha256))
    return;
  const Json files = origin.is_saved_bits ? Json::array({source}) : source.at("files");
  for (std::size_t i = 0; origin.spec.kind == "file" && i < std::min(paths.size(), files.size());
       ++i) {
    if (std::error_code ignored; !std::filesystem::is_regular_file(paths[i], ignored)) continue;
    differences.compare(files[i].at("sha256"), input::digest_file(paths[i]).sha256,
                        "sha256 of " + paths[i]);
  }
}

void compare_runs(Json saved, Json fresh, const Origin& origin, Differences& differences) {
  drop_what_changed(saved, fresh, differences.outcome.unchecked);
  if (origin.is_saved_bits) drop_batteries_of_values(saved, fresh, differences.outcome.unchecked);
  // The rest of the settings were taken from the result.
  const Json& used = fresh["settings"];
  fresh["settings"] = {
      {"bits", used["bits"]}, {"sequences", used["sequences"]}, {"parameters", used["parameters"]}};
  if (fresh.contains("shard")) fresh["shard"].erase("command_tag");
  const auto compare = [&](const char* pointer) {
    std::string place = pointer + 1;
    std::ranges::replace(place, '/', '.');
    differences.compare(saved.at(Json::json_pointer(pointer)),
                        fresh.at(Json::json_pointer(pointer)), place);
  };
  compare("/source/sha256");
  for (const char* later : {"/parts", "/shard", "/picture"}) {
    // A merged result's picture is its first shard's, which may be short.
    if (saved.contains(later + 1) && !(saved.contains("parts") && later == std::string("/picture")))
      compare(later);
  }
  const bool both_have_files =
      !saved["source"].at("files").empty() && !fresh["source"]["files"].empty();
  if (!origin.is_saved_bits && both_have_files &&
      saved["source"].at("supply") == fresh["source"]["supply"]) {
    compare("/source/files");
    compare("/source/bits_left_over");
  }
  for (const char* pointer : {"/provenance/plugins", "/settings", "/verdict", "/cuts", "/rows",
                              "/sums", "/batteries", "/skipped"}) {
    compare(pointer);
  }
}

Verification verify_run(const Json& saved, const std::string& path, const VerifyOptions& options,
                        const Catalog& catalog) {
  check_plugins(saved, catalog);
  const Json& source = saved.at("source");
  const Origin origin = options.source ? given_origin(*options.source, source, hashes_in(saved))
                                       : recorded_origin(source, path, catalog);
  const bool edited = is_edited(saved);
  Result recorded;
  recorded.settings = reports::settings_from(saved);
  recorded.batteries = reports::batteries_from(saved);
  recorded.bits = *recorded.settings.bits;
  recorded.sequences = *recorded.settings.sequences;
  recorded.span = recorded.settings.span;
  Settings settings = settings_to_repeat(recorded);
  settings.picture = saved.contains("picture");
  for (const BatteryResult& battery : recorded.batteries) {
    settings.keep_going |= is_outdated(battery, catalog);
    settings.hash_all |= battery.takes_span && !source.contains("hashed_bits");
  }
  settings.hashed_parts = saved.contains("parts") ? saved["parts"].size() : 0;
  settings.threads = options.threads;
  settings.on_progress = options.on_progress;

  std::vector<std::string> ids;
  for (const BatteryResult& battery : recorded.batteries) {
    ids.push_back(battery.id);
    if (!battery.reads_values || !origin.is_saved_bits) continue;
    if (recorded.batteries.size() == 1)
      fail("saved bits do not hold the values that were tested; give those with --source");
    const auto is_its = [&](const std::string& name) {
      return boost::istarts_with(name, battery.id);
    };
    std::erase_if(settings.tests, is_its);
    std::erase_if(settings.parameters, [&](const auto& pair) { return is_its(pair.first); });
  }

  Differences differences;
  try {
    const Result fresh =
        run(*open_source(origin.spec, catalog), settings, as_recorded(catalog, ids));
    compare_runs(saved, reports::result_json(fresh), origin, differences);
    // This names, above all, another version of ONNX Runtime.
    if (const std::string was = source.at("read_as");
        differences.outcome.differing > 0 && !origin.is_saved_bits && was != fresh.source.read_as) {
      auto& listed = differences.outcome.differences;
      listed.insert(listed.begin(),
                    fmt::format("source.read_as: the result says \"{}\", but it is \"{}\"", was,
                                fresh.source.read_as));
      ++differences.outcome.differing;
    }
    differences.outcome.source =
        origin.is_saved_bits ? "the bits saved in " + fresh.source.name : fresh.source.name;
  } catch (const Error& error) {
    compare_files(saved, origin, differences);
    if (differences.outcome.differing == 0 && !edited) throw;
    differences.add(fmt::format("it no longer runs: {}", error.what()));
  }
  if (edited) {
    ++differences.outcome.differing;
    differences.outcome.differences.emplace_back(kEdited);
  }
  return differences.outcome;
}

// Of a sweep, a training, or runs that were made apart.
Verification verify_each(const Json& saved, const std::string& path, const VerifyOptions& options,
                         const Catalog& catalog) {
  const Json& results = saved.at("results");
  Differences all;
  all.outcome.source = fmt::format("each of its {} sources", results.size());
  for (const Json& result : results) {
    const Verification one = verify_run(result, path, options, catalog);
    all.add_part(one, result["source"].at("name").get<std::string>() + ": ");
  }
  if (saved.contains("sweep"))
    all.outcome.unchecked.emplace_back(
        "the sweep's own verdict, and which checkpoints it names as regressed or best");
  return all.outcome;
}

// Each part has its own checksum. The joint verdict has none, so it is worked out again.
Verification verify_device(const Json& saved, const std::string& path, const VerifyOptions& options,
                           const Catalog& catalog) {
  const Verification of_run = verify_run(saved.at("run"), path, options, catalog);
  const Verification of_entropy = verify_assessments(saved, path, options, catalog);
  Differences all;
  all.outcome.source = of_run.source == of_entropy.source
                           ? of_run.source
                           : of_run.source + " and " + of_entropy.source;
  all.add_part(of_run, "run: ");
  all.add_part(of_entropy, "entropy: ");
  bool passed = saved["run"].at("verdict").at("passed").get<bool>();
  for (const Json& assessment : saved.at("assessments"))
    passed &= assessment.at("passed").get<bool>();
  all.compare(saved.at("passed"), passed, "passed");
  return all.outcome;
}

void compare_lots(const Json& saved, const Comparison& fresh, Differences& differences) {
  const Json& lot = saved["comparison"]["lot"];
  Json fresh_lot = reports::lot_json(*fresh.lot);
  for (std::size_t i = 0; i < fresh.lot->members.size(); ++i) {
    const Json& source = lot["sources"][i];
    const std::string name = source.at("name");
    Json& now = fresh_lot["sources"][i];
    for (const char* movable : {"name", "read_as", "spec"}) now.erase(movable);
    differences.compare(source, now, name);
    const std::optional<std::size_t> kept = fresh.lot->members[i].result;
    if (!kept || source.at("result").is_null()) continue;
    const std::size_t listed = differences.outcome.differences.size();
    compare_runs(saved.at("results").at(source["result"].get<std::size_t>()),
                 reports::result_json(fresh.results[*kept]), {}, differences);
    for (std::string& difference : std::span(differences.outcome.differences).subspan(listed))
      difference.insert(0, name + ": ");
  }
  for (const char* key : {"sources", "notes", "provenance"}) fresh_lot.erase(key);
  for (std::size_t i = 0; i < fresh.lot->groups.size(); ++i)
    fresh_lot["by_seed"][i]["name"] = lot.at("by_seed").at(i).at("name");
  differences.compare(lot, fresh_lot, "lot");
}

// `specs` has one for each run, with its seed.
Comparison compare_again(const Json& lot, const std::vector<SourceSpec>& specs,
                         const Settings& settings, const Catalog& catalog) {
  if (!lot.contains("by_seed")) return compare(specs, settings, catalog, lot.at("related"));
  std::vector<std::uint64_t> seeds;
  std::vector<SeededSource> sources;
  for (const SeedGroup& group : reports::lot_from(lot, specs.size()).groups) {
    if (!group.seeds.empty()) seeds = group.seeds;
    const auto with_seed = [&specs, &catalog, group](std::uint64_t seed) {
      const std::size_t run = std::ranges::find(group.seeds, seed) - group.seeds.begin();
      return lazy_source(specs[group.first + run % group.runs()], catalog);
    };
    sources.push_back({with_seed, !group.seeds.empty()});
  }
  return compare_seeds(sources, seeds, settings, catalog, lot.at("related"));
}

// The whole comparison is made again, so the pair checks are verified too.
Verification verify_lot(const Json& saved, const std::string& path, const VerifyOptions& options,
                        const Catalog& catalog) {
  const Json& lot = saved["comparison"]["lot"];
  check_plugins(lot, catalog);
  std::vector<SourceSpec> specs;
  std::vector<std::string> ids;
  for (Json source : lot.at("sources")) {
    for (const Json& battery : source.at("batteries")) ids.push_back(battery.at("id"));
    source["saved_bits"] = nullptr;
    constexpr std::string_view kWayOut =
        "to verify a comparison, save that output to a file, and compare the file";
    specs.push_back(recorded_origin(source, path, catalog, kWayOut).spec);
  }
  Settings settings = reports::settings_from_options(lot);
  settings.threads = options.threads;
  settings.on_progress = options.on_progress;

  Differences differences;
  differences.outcome.source = fmt::format("each of its {} sources", specs.size());
  if (is_edited(lot) || std::ranges::any_of(saved.at("results"), is_edited))
    differences.add(kEdited);
  try {
    compare_lots(saved, compare_again(lot, specs, settings, as_recorded(catalog, ids)),
                 differences);
  } catch (const Error& error) {
    for (std::size_t i = 0; i < specs.size(); ++i)
      compare_files({{"source", lot["sources"][i]}}, {specs[i]}, differences);
    if (differences.outcome.differing == 0) throw;
    differences.add(fmt::format("it no longer runs: {}", error.what()));
  }
  std::vector<std::string>& unchecked = differences.outcome.unchecked;
  std::ranges::sort(unchecked);
  unchecked.erase(std::ranges::unique(unchecked).begin(), unchecked.end());
  return differences.outcome;
}

SourceSpec origin_of_streams(Json source, const std::string& path, const VerifyOptions& options,
                             const Catalog& catalog) {
  source["saved_bits"] = nullptr;
  if (options.source) return given_origin(*options.source, source, {}).spec;
  const std::optional<SourceSpec> spec = reports::source_info_from(source).spec;
  if (!spec || spec->kind == "exec" || spec->kind == "plugin") {
    fail(
        "the streams came from {}, which verify does not open or run just because a result file "
        "names it; give them with --source",
        source.at("name").get<std::string>());
  }
  return spec->kind == "file" && marks_seed(*spec) ? *spec
                                                   : recorded_origin(source, path, catalog).spec;
}

Verification verify_streams(const Json& saved, const std::string& path,
                            const VerifyOptions& options, const Catalog& catalog) {
  const Json& details = saved["streams"];
  const Json& runs = saved.at("results");
  if (is_edited(details) || std::ranges::any_of(runs, is_edited))
    return {.differing = 1, .differences = {kEdited}};
  check_plugins(details, catalog);
  const StreamStudy study = reports::streams_from(details, {});
  Settings settings = study.settings;
  if (!runs.empty()) {
    // A clock or Ctrl-C may have ended it.
    if (const auto span = reports::settings_from(runs[0]).span) settings.span = span;
  }
  settings.threads = options.threads;
  settings.on_progress = options.on_progress;
  const StreamStudy fresh = test_streams(
      stream_family(origin_of_streams(details["source"], path, options, catalog),
                    study.has_row_numbers ? std::vector<std::uint64_t>() : study.seeds, catalog),
      settings, {study.seed_bits, study.bits_each}, catalog);

  Differences differences;
  differences.outcome.source = "the streams of " + fresh.source.name;
  Json now = reports::streams_json(fresh);
  for (const char* key : {"source", "options", "notes", "provenance"}) now.erase(key);
  differences.compare(details["sha256"], now["sha256"], "streams.sha256");
  now.erase("sha256");
  if (!runs.empty() && !fresh.results.empty())
    compare_runs(runs[0], reports::result_json(fresh.results[0]), {}, differences);
  if (!differences.outcome.unchecked.empty()) {
    for (const char* key : {"passed", "approximate"}) now.erase(key);
    now["checks"].back() = Json::object();
  }
  differences.compare(details, now, "streams");
  return differences.outcome;
}

Verification verify_file(const Json& saved, const std::string& path, const VerifyOptions& options,
                         const Catalog& catalog) {
  const Json format = saved.value("format", Json());
  if (format == reports::kResultFormat) return verify_run(saved, path, options, catalog);
  if (saved.contains("streams")) return verify_streams(saved, path, options, catalog);
  const bool is_entropy = format == reports::kEntropyFormat;
  if (options.source && (!is_entropy || reports::assessments_in(saved).size() > 1)) {
    fail(
        "{} holds several results, so one --source cannot stand for them; put the inputs back at "
        "their recorded paths",
        path);
  }
  if (is_entropy) return verify_assessments(saved, path, options, catalog);
  if (format == reports::kDeviceFormat) return verify_device(saved, path, options, catalog);
  return is_lot(saved) ? verify_lot(saved, path, options, catalog)
                       : verify_each(saved, path, options, catalog);
}

}  // namespace
}  // namespace audit

Verification verify(const std::string& result_path, const VerifyOptions& options,
                    const Catalog& catalog) {
  try {
    std::vector<std::string> repeated_keys;
    const reports::Json saved = reports::parse(read_file(result_path, reports::kLargestResultFile),
                                               result_path, repeated_keys);
    if (!audit::can_be_repeated(saved)) {
      fail(
          "{} holds nothing that verify can repeat; give a result file of run, merge, compare, "
          "streams, sweep or entropy",
          result_path);
    }
    if (!repeated_keys.empty())
      return {
          .differing = 1,
          .differences = {repeated_keys[0] + ": this key appears twice, so the file was edited"}};
    return audit::verify_file(saved, result_path, options, catalog);
  } catch (const reports::Json::exception& error) {
    fail("{} is not a whole result file: {}; give a .json file that -o wrote", result_path,
         error.what());
  }
}

}  // namespace bitassay
