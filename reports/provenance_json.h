#pragma once

#include <algorithm>
#include <span>

#include "core/base/fail.h"
#include "json.h"

// What every kind of result file records of its source, and of how it was made.
namespace bitassay::reports {

// The enumerator whose place among `names` is that of `name`.
template <class Enum>
Enum enum_named(std::span<const char* const> names, const Json& name) {
  const auto found = std::ranges::find(names, name.get<std::string>());
  if (found == names.end()) fail("it has the unknown word {}", name.dump().substr(0, 40));
  return Enum(found - names.begin());
}

// The members "name", "read_as", "supply" and "spec".
Json source_info_json(const SourceInfo& info);
SourceInfo source_info_from(const Json& json);
SourceSpec spec_from(const Json& spec);

Json digests_json(const std::vector<FileDigest>& files);
std::vector<FileDigest> digests_from(const Json& json);

// Parses the member "options" of `owner`, which as_options() gave.
Settings settings_from_options(const Json& owner);

// The member "provenance" of a Lot or a StreamStudy. Its checksum is left to be filled in.
Json provenance_json(const auto& record) {
  return {{"version", record.version},      {"time", record.time},
          {"platform", record.platform},    {"plugins", digests_json(record.plugins)},
          {"notes", record.settings.notes}, {"checksum", ""}};
}

void read_provenance(const Json& owner, auto& record) {
  const Json& provenance = owner.at("provenance");
  provenance.at("version").get_to(record.version);
  provenance.at("time").get_to(record.time);
  provenance.at("platform").get_to(record.platform);
  provenance.at("notes").get_to(record.settings.notes);
  record.plugins = digests_from(provenance.at("plugins"));
}

// Whether `owner` no longer fits the checksum in its provenance. check_unedited() then throws.
bool is_edited(const Json& owner);
void check_unedited(const Json& owner);

}  // namespace bitassay::reports
