#include "json.h"

#include <boost/algorithm/hex.hpp>

#include "bitassay/report.h"
#include "core/settings/table.h"
#include "page.h"
#include "provenance_json.h"

namespace bitassay {
namespace reports {
namespace {

template <class Items, class Convert>
Json list(const Items& items, Convert convert) {
  Json json = Json::array();
  for (const auto& item : items) json.push_back(convert(item));
  return json;
}

const char* name_of(Method method) { return method == Method::kNist ? "nist" : "corrected"; }

Json source_json(const Result& result) {
  const Json source = source_info_json(result.source);
  const std::string& saved = result.settings.save_bits;
  Json json{{"name", source["name"]},
            {"read_as", source["read_as"]},
            {"sha256", result.parts.empty() ? Json(result.sha256) : Json()},
            {"supply", source["supply"]},
            {"spec", source["spec"]},
            {"files", digests_json(result.files)},
            {"bits_left_over", result.bits_left_over},
            {"saved_bits", saved.empty() ? Json() : Json(saved)},
            {"notes", result.source.notes}};
  if (result.hashed_bits) json["hashed_bits"] = *result.hashed_bits;
  return json;
}

Json settings_json(const Result& result) {
  Settings settings = result.settings;
  std::tie(settings.bits, settings.sequences, settings.span) =
      std::tie(result.bits, result.sequences, result.span);
  settings.health |= !result.lists_batteries;
  Json json;
  for (const Setting& setting : settings_table()) {
    if (setting.get == nullptr) continue;
    std::visit(Overloaded{[](std::monostate) {},
                          [&](const auto& value) { json[setting.member()] = value; }},
               setting.get(settings));
  }
  json["parameters"] = result.parameters;
  return json;
}

Json verdict_json(const Verdict& verdict) {
  const auto finding_json = [](const Finding& finding) -> Json {
    return {{"test", finding.test},       {"label", finding.label},
            {"symptom", finding.symptom}, {"evidence", finding.evidence},
            {"p_value", finding.p_value}, {"bit_offset", finding.bit_offset}};
  };
  return {{"passed", verdict.passed},
          {"p_value", verdict.p_value},
          {"false_alarm_rate", verdict.false_alarm_rate},
          {"approximate", verdict.approximate},
          {"score", verdict.score},
          {"of", verdict.of},
          {"marked_rows", verdict.marked_rows},
          {"marks_by_chance", verdict.marks_by_chance},
          {"findings", list(verdict.findings, finding_json)}};
}

Json summary_json(const Row& row, Method method, const Settings& settings) {
  const Summary& summary = row.tally.of(method);
  const Mark row_mark =
      row.extended ? mark(row, settings) : mark(row.tally, method, settings.alpha);
  Json json{{"passed", summary.passed},
            {"histogram", summary.histogram},
            {"uniformity", row_mark.uniformity},
            {"flagged", row_mark.flagged()},
            {"least", row.tally.total > 0 ? Json(summary.least) : Json()}};
  if (settings.keep_p_values) {
    json["p_values"] = list(row.p_values, [&](const std::optional<PValue>& p) {
      return p ? Json(method == Method::kNist ? p->standard : p->corrected) : Json();
    });
  }
  return json;
}

Json row_json(const Row& row, const Settings& settings) {
  const Tally& tally = row.tally;
  const Tolerance& tolerance = row.spec.tolerance;
  const Method other = settings.method == Method::kNist ? Method::kCorrected : Method::kNist;
  Json json{{"test", row.test}, {"label", row.spec.label}, {"total", tally.total}};
  json.update(summary_json(row, settings.method, settings));
  json["failed"] = row.failed;
  json[name_of(other)] = summary_json(row, other, settings);
  json["as_printed"] = {{"passed", tally.as_printed.passed},
                        {"histogram", tally.as_printed.histogram}};
  json["below"] = tally.below;
  json["leaning"] = {{"high", tally.leaning_high}, {"low", tally.leaning_low}};
  json["worst"] = {{"sequence", tally.worst_sequence}, {"lean", tally.worst_lean}};
  json["tolerance"] = {{"grain", tolerance.grain},
                       {"skew", tolerance.skew},
                       {"floor", tolerance.floor},
                       {"calibrated", tolerance.calibrated}};
  if (row.extended) json.update({{"battery", "extended"}, {"evidence", row.evidence}});
  const Symptoms& symptoms = row.spec.symptoms;
  if (settings.shard) json["symptoms"] = {symptoms.either, symptoms.high, symptoms.low};
  if (settings.shard && !symptoms.unmet.empty()) json["symptoms"].push_back(symptoms.unmet);
  return json;
}

Json replay_json(const std::optional<Replay>& replay) {
  if (!replay) return nullptr;
  return {{"windows", replay->windows},           {"sampled", replay->sampled},
          {"repeated", replay->repeated},         {"repeats", replay->repeats},
          {"first_offset", replay->first_offset}, {"repeat_offset", replay->repeat_offset}};
}

}  // namespace

std::string to_hex(const std::vector<std::uint8_t>& bytes) {
  std::string text;
  boost::algorithm::hex_lower(bytes, std::back_inserter(text));
  return text;
}

Json result_json(const Result& result) {
  Json json{
      {"format", kResultFormat},
      {"version", result.version},
      {"source", source_json(result)},
      {"settings", settings_json(result)},
      {"verdict", verdict_json(result.verdict)},
      {"cuts", kCuts},
      {"rows", list(result.rows, [&](const Row& row) { return row_json(row, result.settings); })},
      {"sums", list(result.sums,
                    [](const PooledSum& sum) -> Json {
                      return {{"test", sum.test},
                              {"name", sum.name},
                              {"count", sum.count},
                              {"trials", sum.trials}};
                    })},
      {"replay", replay_json(result.replay)},
      {"skipped", list(result.skipped,
                       [](const Skipped& skipped) -> Json {
                         return {{"test", skipped.test}, {"reason", skipped.reason}};
                       })},
      {"notes", result.notes},
      {"provenance",
       {{"time", result.time},
        {"platform", result.platform},
        {"plugins", digests_json(result.plugins)},
        {"notes", result.settings.notes},
        {"checksum", ""}}}};
  if (result.lists_batteries) json["batteries"] = list(result.batteries, battery_json);
  if (!result.picture.empty()) json["picture"] = to_hex(result.picture);
  if (result.shard) {
    const std::string& sample = result.shard->replay_sample;
    json["shard"] = {{"index", result.settings.shard->index},
                     {"count", result.settings.shard->count},
                     {"sequences_in_all", result.shard->sequences_in_all}};
    if (!result.lists_batteries)
      json["shard"]["replay_sample"] = to_hex({sample.begin(), sample.end()});
    if (!result.shard->command_tag.empty())
      json["shard"]["command_tag"] = result.shard->command_tag;
  }
  if (!result.parts.empty()) {
    json["parts"] = list(result.parts, [](const Part& part) -> Json {
      return {{"first", part.first}, {"sequences", part.sequences}, {"sha256", part.sha256}};
    });
  }
  if (result.distance) json["distance"] = *result.distance;
  if (result.control) json["control"] = result_json(*result.control);
  json["provenance"]["checksum"] = checksum(json);
  return json;
}

}  // namespace reports

std::string to_json(const Result& result) { return reports::print(reports::result_json(result)); }

}  // namespace bitassay
