#include <algorithm>
#include <cmath>
#include <set>

#include "bitassay/catalog.h"
#include "core/base/fail.h"
#include "json.h"

namespace bitassay::reports {
namespace {

constexpr std::array kDecisions{"shared rate", "own rule", "figures"};

bool can_name_a_file(std::string_view name) {
  return !name.empty() && name.find_first_of(std::string_view("/\0", 2)) == std::string_view::npos;
}

Json datum_json(const Datum& datum) {
  Json json = std::visit([](const auto& value) { return Json(value); }, datum);
  for (Json& value : json) {
    if (value.is_number_float() && std::isnan(value.get<double>())) value = nullptr;
  }
  return json;
}

// A passing row's symptom and place are left out, since they could reveal bits of the input.
Json evidence_json(const Evidence& row) {
  Json json{{"test", row.test},
            {"label", row.label},
            {"passed", row.passed},
            {"p_value", row.p_value},
            {"evidence", row.counts}};
  if (row.p_value == 0 && row.log_p < 0 && std::isfinite(row.log_p)) json["log_p"] = row.log_p;
  if (row.passed == false) json["symptom"] = row.symptom;
  if (row.passed == false && row.place) json["place"] = {row.place->begin, row.place->end};
  if (row.revision != 1) json["revision"] = row.revision;
  for (const auto& [name, datum] : row.data) json[name] = datum_json(datum);
  return json;
}

Datum datum_from(const Json& json) {
  const auto real = [](const Json& one) { return one.is_null() ? NAN : one.get<double>(); };
  if (!json.is_array())
    return json.is_number_integer() ? Datum(json.get<std::int64_t>()) : real(json);
  if (std::ranges::all_of(json, &Json::is_number_integer))
    return json.get<std::vector<std::int64_t>>();
  if (json.front().is_array()) return json.get<std::vector<std::vector<std::int64_t>>>();
  std::vector<double> reals;
  std::ranges::transform(json, std::back_inserter(reals), real);
  return reals;
}

Evidence evidence_from(const Json& json) {
  static const std::set<std::string> kOwnMembers{
      "test", "label", "passed", "p_value", "evidence", "log_p", "symptom", "place", "revision"};
  Evidence row{.test = json.at("test"),
               .label = json.at("label"),
               .p_value = chance_from(json.at("p_value")),
               .log_p = json.value("log_p", 0.0),
               .symptom = json.value("symptom", ""),
               .counts = json.at("evidence"),
               .passed = json.at("passed").get<std::optional<bool>>(),
               .revision = json.value("revision", 1)};
  if (json.contains("place")) row.place = {json["place"].at(0), json["place"].at(1)};
  for (const auto& [name, value] : json.items()) {
    if (!kOwnMembers.contains(name)) row.data.emplace_back(name, datum_from(value));
  }
  return row;
}

Json plot_json(const Plot& plot) {
  Json json{{"name", plot.name},       {"caption", plot.caption},
            {"x_label", plot.x_label}, {"y_label", plot.y_label},
            {"x", plot.points.x},      {"y", plot.points.y},
            {"guides", plot.guides},   {"logarithmic", {plot.logarithmic_x, plot.logarithmic_y}}};
  if (!plot.low.empty()) json.update({{"low", plot.low}, {"high", plot.high}});
  if (!plot.names.empty()) json["names"] = plot.names;
  if (!plot.grid.empty()) json["grid"] = plot.grid;
  return json;
}

Plot plot_from(const Json& json) {
  Plot plot{json.at("name"),
            json.at("caption"),
            json.at("x_label"),
            json.at("y_label"),
            {"", json.at("x"), json.at("y")},
            json.at("guides"),
            json.at("logarithmic").at(0),
            json.at("logarithmic").at(1),
            json.value("low", std::vector<double>()),
            json.value("high", std::vector<double>()),
            json.value("names", std::vector<std::string>()),
            json.value("grid", std::vector<std::vector<int>>())};
  const std::size_t points = plot.points.x.size();
  const auto fits = [&](const auto& list) { return list.empty() || list.size() == points; };
  if (points != plot.points.y.size() || !can_name_a_file(plot.name) || !fits(plot.low) ||
      plot.low.size() != plot.high.size() ||
      !(plot.grid.empty() ? fits(plot.names) : plot.names.size() == 4))
    fail("its plots cannot be right");
  return plot;
}

BatteryResult battery_from(const Json& json) {
  const auto decision = std::ranges::find(kDecisions, json.at("decision").get<std::string>());
  if (decision == kDecisions.end() || !can_name_a_file(json.at("id").get<std::string>()))
    fail("its batteries cannot be right");
  BatteryResult battery{.id = json.at("id"),
                        .title = json.at("title"),
                        .decision = Decision(decision - kDecisions.begin()),
                        .is_tallied = json.at("feed") == "sequences",
                        .takes_span = json.at("feed") == "span",
                        .share = chance_from(json.at("share")),
                        .tests = json.at("tests"),
                        .bits = count_at(json, "bits"),
                        .sequences = count_at(json, "sequences"),
                        .sha256 = json.value("sha256", ""),
                        .passed = json.at("passed").get<std::optional<bool>>(),
                        .p_value = chance_from(json.at("p_value")),
                        .rule_rate = chance_from(json.value("rule_rate", Json(0))),
                        .approximate = json.at("approximate"),
                        .remark = json.value("remark", ""),
                        .rule = json.value("rule", ""),
                        .has_samples = json.at("feed") == "samples",
                        .reads_values = json.at("feed") == "values"};
  for (const Json& row : json.at("rows")) battery.rows.push_back(evidence_from(row));
  for (const Json& plot : json.value("plots", Json::array()))
    battery.plots.push_back(plot_from(plot));
  return battery;
}

// A file with no list of batteries has rows of SP 800-22, of plugins and of the extended battery.
class ImpliedBatteries {
 public:
  explicit ImpliedBatteries(const Json& result) : settings_(result.at("settings")) {
    const bool by_marks = settings_.at("verdict") == "nist";
    for (const Json& row : result.at("rows")) {
      BatteryResult& battery = owner_of(row.at("test"), row.contains("battery"));
      const bool failed = row.at(by_marks ? "flagged" : "failed");
      battery.passed = battery.passed.value_or(true) && !failed;
      if (battery.is_tallied) continue;
      battery.rows.push_back({.test = row.at("test"),
                              .label = row.at("label"),
                              .p_value = row.at("least").is_null() ? 1 : chance_from(row["least"]),
                              .counts = row.at("evidence"),
                              .passed = !failed});
    }
    for (const Json& skipped : result.at("skipped")) owner_of(skipped.at("test"), false);
    std::ranges::stable_partition(batteries, &BatteryResult::is_tallied);
  }

  std::vector<BatteryResult> batteries;

 private:
  BatteryResult& owner_of(const std::string& test, bool is_copied) {
    const Catalog& catalog = Catalog::built_in();
    const auto kind = std::ranges::find(catalog.tests, test, &TestKind::name);
    const std::string id = is_copied                     ? "extended"
                           : kind == catalog.tests.end() ? "plugins"
                                                         : kind->battery;
    auto owner = std::ranges::find(batteries, id, &BatteryResult::id);
    if (owner == batteries.end()) {
      const auto known = std::ranges::find(catalog.batteries, id, &Battery::id);
      const bool on_span = known != catalog.batteries.end() && known->takes_span;
      owner =
          batteries.insert(owner, {.id = id,
                                   .title = known == catalog.batteries.end() ? id : known->title,
                                   .is_tallied = !on_span,
                                   .takes_span = on_span,
                                   .bits = count_at(settings_, on_span ? "span" : "bits"),
                                   .sequences = on_span ? 1 : count_at(settings_, "sequences")});
    }
    if (!owner->has_test(test)) owner->tests.push_back(test);
    return *owner;
  }

  const Json& settings_;
};

}  // namespace

Json battery_json(const BatteryResult& battery) {
  Json json{{"id", battery.id},
            {"title", battery.title},
            {"passed", battery.passed},
            {"p_value", battery.p_value},
            {"decision", kDecisions[int(battery.decision)]},
            {"share", battery.share},
            {"approximate", battery.approximate},
            {"feed", battery.is_tallied     ? "sequences"
                     : battery.takes_span   ? "span"
                     : battery.has_samples  ? "samples"
                     : battery.reads_values ? "values"
                                            : "stream"},
            {"bits", battery.bits},
            {"sequences", battery.sequences},
            {"tests", battery.tests}};
  if (!battery.sha256.empty()) json["sha256"] = battery.sha256;
  if (battery.decision == Decision::kOwnRule) {
    json["rule"] = battery.rule;
    json["rule_rate"] = battery.rule_rate;
  }
  if (!battery.remark.empty()) json["remark"] = battery.remark;
  json["rows"] = Json::array();
  for (const Evidence& row : battery.rows) json["rows"].push_back(evidence_json(row));
  for (const Plot& plot : battery.plots) json["plots"].push_back(plot_json(plot));
  return json;
}

std::vector<BatteryResult> batteries_from(const Json& result) {
  if (!result.contains("batteries")) return ImpliedBatteries(result).batteries;
  std::vector<BatteryResult> batteries;
  for (const Json& battery : result["batteries"]) batteries.push_back(battery_from(battery));
  return batteries;
}

}  // namespace bitassay::reports
