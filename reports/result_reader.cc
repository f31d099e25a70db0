#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <numeric>

#include "core/base/fail.h"
#include "core/settings/table.h"
#include "json.h"
#include "provenance_json.h"

namespace bitassay::reports {
namespace {

void require(bool holds, std::string_view what) {
  if (!holds) fail("its {} cannot be right", what);
}

Summary summary_from(const Json& json, std::uint64_t total) {
  Summary summary{count_at(json, "passed"), json.at("histogram")};
  if (const Json least = json.value("least", Json()); !least.is_null())
    summary.least = chance_from(least);
  require(summary.passed <= total && std::ranges::max(summary.histogram) <= total &&
              std::reduce(summary.histogram.begin(), summary.histogram.end()) == total,
          "counts");
  return summary;
}

Row row_from(const Json& json, const Result& result) {
  const bool shows_nist = result.settings.method == Method::kNist;
  const Json& nist = shows_nist ? json : json.at("nist");
  const Json& corrected = shows_nist ? json.at("corrected") : json;
  const Json& band = json.at("tolerance");
  const std::uint64_t total = count_at(json, "total");
  Row row{.test = json.at("test"),
          .spec = {json.at("label"),
                   {band.at("grain"), band.at("skew"), band.at("floor"), band.at("calibrated")},
                   {}},
          .tally = {total, summary_from(nist, total), summary_from(corrected, total),
                    summary_from(json.at("as_printed"), total), json.at("below"),
                    count_at(json.at("leaning"), "high"), count_at(json.at("leaning"), "low"),
                    count_at(json.at("worst"), "sequence"), json.at("worst").at("lean")},
          .failed = json.at("failed"),
          .extended = json.contains("battery"),
          .evidence = json.value("evidence", "")};
  const std::uint64_t sequences = row.extended ? 1 : result.sequences;
  const Tolerance& tolerance = row.spec.tolerance;
  require(total <= sequences && std::ranges::max(row.tally.below) <= total, "counts");
  require(std::min({tolerance.grain, tolerance.skew, tolerance.floor}) >= 0 &&
              std::max({tolerance.grain, tolerance.skew, tolerance.floor}) < 1e15,
          "tolerances");
  if (result.settings.shard) {
    const Json& symptoms = json.at("symptoms");
    row.spec.symptoms = {symptoms.at(0), symptoms.at(1), symptoms.at(2),
                         symptoms.size() > 3 ? symptoms[3] : Json("")};
  }
  for (std::size_t i = 0; result.settings.keep_p_values && i < sequences; ++i) {
    const Json& p = nist.at("p_values").at(i);
    row.p_values.push_back(p.is_null() ? std::nullopt
                                       : std::optional(PValue{p, corrected.at("p_values").at(i)}));
  }
  return row;
}

Verdict verdict_from(const Json& json) {
  Verdict verdict{json.at("passed"),
                  chance_from(json.at("p_value")),
                  chance_from(json.at("false_alarm_rate")),
                  json.at("approximate"),
                  json.at("score"),
                  json.at("of"),
                  json.at("marked_rows"),
                  json.at("marks_by_chance"),
                  {}};
  for (const Json& finding : json.at("findings")) {
    verdict.findings.push_back({finding.at("test"), finding.at("label"), finding.at("symptom"),
                                finding.at("evidence"), finding.at("p_value"),
                                finding.at("bit_offset").get<std::optional<std::uint64_t>>()});
  }
  return verdict;
}

void read_source(const Json& json, Result& result) {
  result.source = source_info_from(json);
  json.at("notes").get_to(result.source.notes);
  if (!json.at("sha256").is_null()) json["sha256"].get_to(result.sha256);
  if (!json.at("saved_bits").is_null()) json["saved_bits"].get_to(result.settings.save_bits);
  result.files = digests_from(json.at("files"));
  json.at("bits_left_over").get_to(result.bits_left_over);
  if (json.contains("hashed_bits")) result.hashed_bits = count_at(json, "hashed_bits");
}

void read_evidence(const Json& json, Result& result) {
  for (const Json& row : json.at("rows")) result.rows.push_back(row_from(row, result));
  result.batteries = batteries_from(json);
  result.lists_batteries = json.contains("batteries");
  std::size_t tallied_rows = 0;
  for (const BatteryResult& battery : result.batteries)
    tallied_rows += result.rows_of(battery).size();
  require(!result.batteries.empty() && tallied_rows == result.sequence_rows().size() &&
              std::ranges::all_of(result.extended_rows(), &Row::extended),
          "rows");
  for (const Json& sum : json.at("sums")) {
    const PooledSum& read = result.sums.emplace_back(
        PooledSum{sum.at("test"), sum.at("name"), count_at(sum, "count"), count_at(sum, "trials")});
    require(read.count <= read.trials && std::ranges::count(result.rows, read.test, &Row::test) > 0,
            "sums");
  }
  if (const Json& replay = json.at("replay"); !replay.is_null()) {
    result.replay = {count_at(replay, "windows"),      count_at(replay, "sampled"),
                     count_at(replay, "repeated"),     count_at(replay, "repeats"),
                     count_at(replay, "first_offset"), count_at(replay, "repeat_offset")};
  }
}

// A recorded setting, as it would be typed.
std::vector<std::string> texts_of(const Json& value) {
  const auto text = [](const Json& one) {
    return one.is_string() ? one.get<std::string>() : one.dump();
  };
  if (value.is_primitive())
    return value.is_null() || value == false ? std::vector<std::string>()
                                             : std::vector{text(value)};
  std::vector<std::string> texts;
  for (const auto& [key, item] : value.items())
    texts.push_back(value.is_object() ? key + "=" + text(item) : text(item));
  return texts;
}

}  // namespace

std::uint64_t count_at(const Json& json, const char* key) {
  const std::uint64_t count = json.at(key);
  require(count < std::uint64_t{1} << 63, key);
  return count;
}

double chance_from(const Json& json) {
  const double value = json;
  require(value >= 0 && value <= 1, "probabilities");
  return value;
}

std::vector<std::uint8_t> from_hex(const Json& text) {
  std::vector<std::uint8_t> bytes;
  try {
    boost::algorithm::unhex(text.get_ref<const std::string&>(), std::back_inserter(bytes));
  } catch (const boost::algorithm::hex_decode_error&) {
    require(false, "hexadecimal digits");
  }
  return bytes;
}

Settings settings_from(const Json& result) {
  const Json& json = result.at("settings");
  Settings settings;
  for (const Setting& setting : settings_table()) {
    if (setting.get == nullptr) continue;
    for (const std::string& text : texts_of(json.value(setting.member(), Json())))
      setting.parse(settings, text);
  }
  settings.bits = count_at(json, "bits");
  settings.sequences = count_at(json, "sequences");
  settings.health &= result.contains("batteries");
  if (result.contains("shard")) {
    const Json& shard = result["shard"];
    settings.shard = {count_at(shard, "index"), count_at(shard, "count")};
    settings.sequences = count_at(shard, "sequences_in_all");
  }
  return settings;
}

Result result_from(const Json& json) {
  if (json.at("format") != kResultFormat)
    fail("it holds a result that is not in the format {}", kResultFormat);
  const Json& provenance = json.at("provenance");
  check_unedited(json);
  Result result;
  Settings& settings = result.settings = settings_from(json);
  result.bits = *settings.bits;
  result.sequences = count_at(json["settings"], "sequences");
  result.span = settings.span;
  const Shard shard = settings.shard.value_or(Shard{});
  require(result.bits > 0 && result.sequences > 0 &&
              std::max(result.sequences, *settings.sequences) <= kMaxSequences &&
              settings.alpha > 0 && settings.alpha < 1 && settings.false_alarm_rate > 0 &&
              shard.index < shard.count && shard.count <= kMaxShards,
          "settings");
  json["settings"].at("parameters").get_to(result.parameters);
  json.at("version").get_to(result.version);
  json.at("notes").get_to(result.notes);
  provenance.at("time").get_to(result.time);
  provenance.at("platform").get_to(result.platform);
  provenance.at("notes").get_to(settings.notes);
  result.plugins = digests_from(provenance.at("plugins"));
  read_source(json.at("source"), result);
  read_evidence(json, result);
  result.verdict = verdict_from(json.at("verdict"));
  const Verdict& verdict = result.verdict;
  const auto rows = double(result.sequence_rows().size());
  require(verdict.marked_rows >= 0 && verdict.marked_rows <= rows && verdict.marks_by_chance >= 0,
          "marks");
  for (const Json& skipped : json.at("skipped"))
    result.skipped.push_back({skipped.at("test"), skipped.at("reason")});
  if (json.contains("picture")) result.picture = from_hex(json["picture"]);
  if (settings.shard) {
    const std::vector<std::uint8_t> sample = from_hex(json["shard"].value("replay_sample", ""));
    result.shard = {*settings.sequences,
                    {sample.begin(), sample.end()},
                    json["shard"].value("command_tag", "")};
  }
  for (const Json& part : json.value("parts", Json::array())) {
    result.parts.push_back(
        {count_at(part, "first"), count_at(part, "sequences"), part.at("sha256")});
  }
  if (json.contains("distance")) result.distance = chance_from(json["distance"]);
  if (json.contains("control"))
    result.control = std::make_shared<const Result>(result_from(json["control"]));
  return result;
}

}  // namespace bitassay::reports
