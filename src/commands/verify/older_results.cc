#include "commands/verify/older_results.h"

#include <algorithm>
#include <map>

namespace bitassay::audit {
namespace {

// Of each outdated battery, leaves only how much it read and the hash of that. Returns their ids.
std::vector<std::string> drop_outdated(Json& saved, Json& fresh,
                                       std::vector<std::string>& unchecked) {
  std::vector<std::string> ids;
  for (const BatteryResult& old : reports::batteries_from(saved)) {
    if (!is_outdated(old, Catalog::built_in())) continue;
    for (const std::string& test : old.tests)
      unchecked.push_back(test + ", which this version computes differently");
    const std::vector<BatteryResult> now = reports::batteries_from(fresh);
    const auto is_its = [&](const Json& row) {
      const auto has_it = [&](const BatteryResult& one) {
        return one.id == old.id && one.has_test(row.at("test").get<std::string>());
      };
      return row.contains("battery") || has_it(old) || std::ranges::any_of(now, has_it);
    };
    for (Json* result : {&saved, &fresh}) {
      for (const char* list : {"rows", "skipped"})
        std::erase_if(result->at(list).get_ref<Json::array_t&>(), is_its);
    }
    fresh["settings"]["parameters"] = saved.at("settings").at("parameters");
    for (Json& battery : fresh["batteries"]) {
      if (battery.at("id") != old.id) continue;
      battery = {{"id", old.id}, {"bits", battery["bits"]}, {"sha256", battery["sha256"]}};
    }
    ids.push_back(old.id);
  }
  return ids;
}

}  // namespace

bool is_outdated(const BatteryResult& battery, const Catalog& catalog) {
  return battery.takes_span && std::ranges::any_of(battery.rows, [&](const Evidence& row) {
           const auto kind = std::ranges::find(catalog.tests, row.test, &TestKind::name);
           return kind != catalog.tests.end() && kind->revision != row.revision;
         });
}

void drop_what_changed(Json& saved, Json& fresh, std::vector<std::string>& unchecked) {
  const auto revisions = [](const Json& result) {
    std::map<std::pair<std::string, std::string>, int> by_test;
    for (const BatteryResult& battery : reports::batteries_from(result)) {
      for (const Evidence& row : battery.rows) by_test[{battery.id, row.test}] = row.revision;
    }
    return by_test;
  };
  const auto drop = [](Json& rows, const std::string& test) {
    std::erase_if(rows.get_ref<Json::array_t&>(),
                  [&](const Json& row) { return row.at("test") == test; });
  };
  auto now = revisions(fresh);
  const auto then = revisions(saved);
  for (const std::string& id : drop_outdated(saved, fresh, unchecked))
    std::erase_if(now, [&](const auto& entry) { return entry.first.first == id; });
  for (const auto& [key, revision] : then) {
    if (!now.contains(key) || now.at(key) == revision) continue;
    unchecked.push_back(key.second + ", which this version computes differently");
    for (Json* result : {&saved, &fresh}) {
      drop((*result)["rows"], key.second);
      for (Json& battery : (*result)["batteries"]) {
        if (battery.at("id") != key.first) continue;
        drop(battery["rows"], key.second);
        battery["passed"] = battery["p_value"] = nullptr;
      }
    }
  }
  Json& verdict = fresh["verdict"];
  if (!unchecked.empty()) verdict = Json::object();
  if (!saved.value("batteries", Json()).is_null()) return;
  // It is from before results listed their batteries.
  saved["batteries"] = fresh["batteries"] = nullptr;
  verdict.erase("approximate");
  if (!saved.at("provenance").at("plugins").empty()) verdict.erase("score"), verdict.erase("of");
  for (Json& row : fresh["rows"]) {
    if (row.contains("battery")) row["tolerance"].erase("calibrated");
  }
  if (const Json& replay = saved.at("replay"); !replay.is_null()) {
    unchecked.emplace_back("the replay check, which this version no longer makes");
    if (replay.at("repeated") != 0)
      verdict.erase("passed"), verdict.erase("p_value"), verdict.erase("findings");
  }
}

void drop_batteries_of_values(Json& saved, Json& fresh, std::vector<std::string>& unchecked) {
  if (saved["batteries"].is_null()) return;
  const auto dropped =
      std::erase_if(saved["batteries"].get_ref<Json::array_t&>(), [&](const Json& battery) {
        if (battery.at("feed") != "values") return false;
        unchecked.push_back(battery.at("title").get<std::string>() +
                            ", which needs the values and not the saved bits");
        std::erase_if(saved["skipped"].get_ref<Json::array_t&>(), [&](const Json& skipped) {
          return std::ranges::count(battery.at("tests"), skipped.at("test")) > 0;
        });
        return true;
      });
  if (dropped == 0) return;
  fresh["verdict"] = Json::object();
  for (Json& battery : fresh["batteries"]) battery.erase("passed"), battery.erase("p_value");
  for (Json& row : fresh["rows"]) row.erase("failed");
}

Catalog as_recorded(Catalog catalog, const std::vector<std::string>& recorded_ids) {
  for (Battery& battery : catalog.batteries) {
    if (battery.reads_values) battery.by_default &= std::ranges::contains(recorded_ids, battery.id);
  }
  return catalog;
}

}  // namespace bitassay::audit
