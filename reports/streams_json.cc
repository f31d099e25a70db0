#include "streams_json.h"

#include "core/base/fail.h"
#include "core/settings/seeds.h"
#include "core/settings/table.h"
#include "json_members.h"
#include "provenance_json.h"

namespace bitassay {

BITASSAY_JSON(StreamFinding, relation, seeds, evidence, p_value)
BITASSAY_JSON(StreamCheck, id, title, remark, passed, p_value, findings, more_findings)

namespace reports {

Json streams_json(const StreamStudy& study) {
  Json source = source_info_json(study.source);
  source["files"] = digests_json(study.files);
  Json json{{"passed", study.passed()},
            {"source", std::move(source)},
            {"seeds", describe_seeds(study.seeds)},
            {"has_row_numbers", study.has_row_numbers},
            {"seed_bits", study.seed_bits},
            {"bits_each", study.bits_each},
            {"sha256", study.sha256},
            {"options", as_options(study.settings)},
            {"false_alarm_rate", study.settings.false_alarm_rate},
            {"check_rate", study.check_rate},
            {"approximate", study.approximate},
            {"checks", study.checks},
            {"notes", study.notes},
            {"provenance", provenance_json(study)}};
  json["provenance"]["checksum"] = checksum(json);
  return json;
}

StreamStudy streams_from(const Json& json, std::vector<Result> results) {
  check_unedited(json);
  StreamStudy study{.source = source_info_from(json.at("source")),
                    .files = digests_from(json.at("source").at("files")),
                    .seeds = parse_seeds(json.at("seeds"), kMaxStreams),
                    .has_row_numbers = json.at("has_row_numbers"),
                    .settings = settings_from_options(json),
                    .seed_bits = count_at(json, "seed_bits"),
                    .bits_each = count_at(json, "bits_each"),
                    .sha256 = json.at("sha256"),
                    .check_rate = chance_from(json.at("check_rate")),
                    .approximate = json.at("approximate"),
                    .checks = json.at("checks"),
                    .results = std::move(results),
                    .notes = json.at("notes"),
                    .version = "",
                    .time = "",
                    .platform = "",
                    .plugins = {}};
  read_provenance(json, study);
  if (study.results.size() > 1) fail("it holds more than one run");
  return study;
}

}  // namespace reports
}  // namespace bitassay
