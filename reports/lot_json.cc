#include "lot_json.h"

#include <algorithm>

#include "core/base/fail.h"
#include "core/settings/table.h"
#include "provenance_json.h"
#include "wording.h"

namespace bitassay::reports {
namespace {

void require_of_lot(bool holds, std::string_view what) {
  if (!holds) fail("its lot's {} cannot be right", what);
}

Json member_json(const LotMember& member) {
  const Json source = source_info_json(member.source);
  Json batteries = Json::array();
  for (const BatteryOutcome& battery : member.batteries) {
    batteries.push_back({{"id", battery.id},
                         {"title", battery.title},
                         {"passed", battery.passed},
                         {"fails_lot", battery.fails_lot},
                         {"p_value", battery.p_value},
                         {"bits", battery.bits}});
    for (const auto& [name, figure] : battery.figures) batteries.back()["figures"][name] = figure;
  }
  return {{"name", source["name"]},
          {"fails_lot", member.fails_lot},
          {"p_value", member.p_value},
          {"evidence", member.finding},
          {"result", member.result},
          {"batteries", std::move(batteries)},
          {"read_as", source["read_as"]},
          {"sha256", member.sha256},
          {"supply", source["supply"]},
          {"spec", source["spec"]},
          {"files", digests_json(member.files)}};
}

LotMember member_from(const Json& json) {
  LotMember member{.source = source_info_from(json),
                   .files = digests_from(json.at("files")),
                   .sha256 = json.at("sha256"),
                   .fails_lot = json.at("fails_lot"),
                   .p_value = chance_from(json.at("p_value")),
                   .finding = json.at("evidence"),
                   .batteries = {},
                   .result = json.at("result").get<std::optional<std::size_t>>()};
  for (const Json& battery : json.at("batteries")) {
    member.batteries.push_back(
        {battery.at("id"), battery.at("title"), battery.at("passed").get<std::optional<bool>>(),
         battery.at("fails_lot"), chance_from(battery.at("p_value")), count_at(battery, "bits")});
    const Json figures = battery.value("figures", Json::object());
    for (const auto& [name, figure] : figures.items())
      member.batteries.back().figures.emplace_back(name, figure);
  }
  return member;
}

}  // namespace

Json lot_json(const Lot& lot) {
  const HammingSpread& spread = lot.distances;
  Json json{{"passed", lot.passed()},
            {"options", as_options(lot.settings)},
            {"related", lot.related},
            {"false_alarm_rate", lot.settings.false_alarm_rate},
            {"source_rate", lot.source_rate},
            {"approximate", lot.approximate},
            {"pairs", Json::array()},
            {"relations", Json::array()},
            {"hamming",
             {{"bits", spread.bits},
              {"pairs", spread.pairs},
              {"mean", spread.mean},
              {"least", spread.least},
              {"greatest", spread.greatest},
              {"counts", spread.counts}}},
            {"sure_overlap", lot.sure_overlap},
            {"notes", lot.notes},
            {"provenance", provenance_json(lot)},
            {"sources", Json::array()}};
  for (const PairFinding& pair : lot.pairs) {
    json["pairs"].push_back({{"first", pair.first},
                             {"second", pair.second},
                             {"kind", kPairKinds[int(pair.kind)]},
                             {"evidence", pair.evidence},
                             {"p_value", pair.p_value}});
  }
  for (const Relation& relation : lot.relations) {
    json["relations"].push_back(
        {{"first", relation.first}, {"second", relation.second}, {"reason", relation.reason}});
  }
  for (const LotMember& member : lot.members) json["sources"].push_back(member_json(member));
  for (const SeedGroup& group : lot.groups) {
    json["by_seed"].push_back({{"name", group.name},
                               {"first", group.first},
                               {"seeds", group.seeds},
                               {"runs", group.runs()},
                               {"passes", group.passes},
                               {"p_value", group.p_value},
                               {"fails_lot", group.fails_lot}});
  }
  json["provenance"]["checksum"] = checksum(json);
  return json;
}

Lot lot_from(const Json& json, std::size_t results) {
  check_unedited(json);
  Lot lot;
  lot.settings = settings_from_options(json);
  read_provenance(json, lot);
  json.at("related").get_to(lot.related);
  lot.source_rate = chance_from(json.at("source_rate"));
  json.at("approximate").get_to(lot.approximate);
  lot.sure_overlap = count_at(json, "sure_overlap");
  json.at("notes").get_to(lot.notes);
  const Json& spread = json.at("hamming");
  lot.distances = {count_at(spread, "bits"),           count_at(spread, "pairs"),
                   chance_from(spread.at("mean")),     chance_from(spread.at("least")),
                   chance_from(spread.at("greatest")), spread.at("counts")};

  std::size_t kept = 0;
  for (const Json& source : json.at("sources")) {
    const LotMember& member = lot.members.emplace_back(member_from(source));
    require_of_lot(!member.result || member.result == kept++, "results");
  }
  require_of_lot(!lot.members.empty() && kept == results, "results");
  const auto place = [&](const Json& pair, const char* key) {
    require_of_lot(count_at(pair, key) < lot.members.size(), "pairs");
    return std::size_t{count_at(pair, key)};
  };
  for (const Json& pair : json.at("pairs")) {
    lot.pairs.push_back({place(pair, "first"), place(pair, "second"),
                         enum_named<PairFinding::Kind>(kPairKinds, pair.at("kind")),
                         pair.at("evidence"), chance_from(pair.at("p_value"))});
  }
  for (const Json& relation : json.at("relations")) {
    lot.relations.push_back(
        {place(relation, "first"), place(relation, "second"), relation.at("reason")});
  }
  std::size_t grouped = 0;
  for (const Json& group : json.value("by_seed", Json::array())) {
    lot.groups.push_back({group.at("name"), place(group, "first"), group.at("seeds"),
                          count_at(group, "passes"), chance_from(group.at("p_value")),
                          group.at("fails_lot")});
    require_of_lot(lot.groups.back().first == grouped, "seeds");
    grouped += lot.groups.back().runs();
  }
  require_of_lot(lot.groups.empty() || (grouped == results && results == lot.members.size()),
                 "seeds");
  return lot;
}

}  // namespace bitassay::reports
