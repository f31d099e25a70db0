#include "json.h"

#include <fmt/format.h>

#include <map>

#include "base/sha256.h"
#include "bitassay/report.h"

namespace bitassay {
namespace reports {
namespace {

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

template <class Items, class Convert>
Json list(const Items& items, Convert convert) {
  Json json = Json::array();
  for (const auto& item : items) json.push_back(convert(item));
  return json;
}

std::string compact(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

const char* name_of(Method method) { return method == Method::kNist ? "nist" : "corrected"; }

Json file_json(const FileDigest& file) {
  return {{"path", file.path}, {"size", file.size}, {"sha256", file.sha256}};
}

Json source_json(const Result& result) {
  const SourceInfo& info = result.source;
  constexpr std::array kSupplies{"file", "generator", "stream"};
  const std::string& saved = result.settings.save_bits;
  Json spec;
  if (info.spec) {
    spec = {
        {"kind", info.spec->kind}, {"paths", info.spec->paths}, {"options", info.spec->options}};
  }
  return {{"name", info.name},
          {"read_as", info.read_as},
          {"sha256", result.sha256},
          {"supply", kSupplies[int(info.supply)]},
          {"spec", spec},
          {"files", list(result.files, file_json)},
          {"bits_left_over", or_null(result.bits_left_over)},
          {"saved_bits", saved.empty() ? Json() : Json(saved)},
          {"notes", info.notes}};
}

Json settings_json(const Result& result) {
  const Settings& settings = result.settings;
  return {{"bits", result.bits},
          {"sequences", result.sequences},
          {"alpha", settings.alpha},
          {"method", name_of(settings.method)},
          {"parameters", result.parameters},
          {"tests", settings.tests},
          {"set", settings.parameters},
          {"verdict", settings.rule == Rule::kNist ? "nist" : "calibrated"},
          {"false_alarm_rate", settings.false_alarm_rate},
          {"p_values", settings.keep_p_values}};
}

Json verdict_json(const Verdict& verdict) {
  const auto finding_json = [](const Finding& finding) -> Json {
    return {{"test", finding.test},       {"label", finding.label},
            {"symptom", finding.symptom}, {"evidence", finding.evidence},
            {"p_value", finding.p_value}, {"bit_offset", or_null(finding.bit_offset)}};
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
  const Mark row_mark = mark(row.tally, method, settings.alpha);
  Json json{{"passed", summary.passed},
            {"histogram", summary.histogram},
            {"uniformity", or_null(row_mark.uniformity)},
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
  return json;
}

Json replay_json(const std::optional<Replay>& replay) {
  if (!replay) return nullptr;
  return {{"windows", replay->windows},           {"sampled", replay->sampled},
          {"repeated", replay->repeated},         {"repeats", replay->repeats},
          {"first_offset", replay->first_offset}, {"repeat_offset", replay->repeat_offset}};
}

// Appends a form that differs for any two different values, and for no two equal ones.
void canonical(const Json& json, const Json* left_out, std::string& out) {
  if (json.is_object()) {
    std::map<std::string, const Json*> sorted;
    for (const auto& [key, value] : json.items()) sorted[compact(key)] = &value;
    out += '{';
    for (const auto& [key, value] : sorted) {
      if (value != left_out) canonical(*value, left_out, out += key);
    }
    out += '}';
  } else if (json.is_array()) {
    out += '[';
    for (const Json& item : json) canonical(item, left_out, out);
    out += ']';
  } else if (json.is_number()) {
    fmt::format_to(std::back_inserter(out), "{},", json.get<double>());
  } else {
    out += compact(json);
  }
}

void print(const Json& json, std::size_t depth, bool in_lines, std::string& out) {
  const bool is_table = json.is_array() && !json.empty() && json[0].is_object();
  if (!is_table && !(json.is_object() && in_lines && !json.empty())) {
    out += compact(json);
    return;
  }
  out += is_table ? "[" : "{";
  for (const auto& [key, value] : json.items()) {
    out += "\n" + std::string(2 * depth + 2, ' ') + (is_table ? "" : compact(key) + ": ");
    print(value, depth + 1, !is_table || value.contains("format"), out);
    out += ",";
  }
  out.back() = '\n';
  out += std::string(2 * depth, ' ') + (is_table ? "]" : "}");
}

}  // namespace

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
        {"plugins", list(result.plugins, file_json)},
        {"notes", result.settings.notes},
        {"checksum", ""}}}};
  json["provenance"]["checksum"] = checksum(json);
  return json;
}

std::string checksum(const Json& result) {
  std::string text;
  canonical(result, &result.at("provenance").at("checksum"), text);
  return sha256_of(text);
}

Settings settings_from(const Json& result) {
  const Json& json = result.at("settings");
  return {.bits = json.at("bits").get<std::uint64_t>(),
          .sequences = json.at("sequences").get<std::uint64_t>(),
          .tests = json.at("tests"),
          .parameters = json.at("set"),
          .alpha = json.at("alpha"),
          .method = json.at("method") == "nist" ? Method::kNist : Method::kCorrected,
          .rule = json.at("verdict") == "nist" ? Rule::kNist : Rule::kCalibrated,
          .false_alarm_rate = json.at("false_alarm_rate"),
          .keep_p_values = json.at("p_values")};
}

SourceSpec spec_from(const Json& spec) {
  return {.kind = spec.at("kind"), .paths = spec.at("paths"), .options = spec.at("options")};
}

std::string print(const Json& json) {
  std::string text;
  print(json, 0, true, text);
  return text + "\n";
}

}  // namespace reports

std::string to_json(const Result& result) { return reports::print(reports::result_json(result)); }

}  // namespace bitassay
