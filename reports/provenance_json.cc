#include "provenance_json.h"

#include "core/settings/table.h"

namespace bitassay::reports {
namespace {

constexpr std::array kSupplyNames{"file", "generator", "stream"};

}  // namespace

Json digests_json(const std::vector<FileDigest>& files) {
  Json json = Json::array();
  for (const FileDigest& file : files)
    json.push_back({{"path", file.path}, {"size", file.size}, {"sha256", file.sha256}});
  return json;
}

std::vector<FileDigest> digests_from(const Json& json) {
  std::vector<FileDigest> files;
  for (const Json& file : json)
    files.push_back({file.at("path"), count_at(file, "size"), file.at("sha256")});
  return files;
}

Json source_info_json(const SourceInfo& info) {
  Json spec;
  if (info.spec) {
    spec = {
        {"kind", info.spec->kind}, {"paths", info.spec->paths}, {"options", info.spec->options}};
  }
  return {{"name", info.name},
          {"read_as", info.read_as},
          {"supply", kSupplyNames[int(info.supply)]},
          {"spec", std::move(spec)}};
}

SourceInfo source_info_from(const Json& json) {
  SourceInfo info{.name = json.at("name"),
                  .read_as = json.at("read_as"),
                  .supply = enum_named<Supply>(kSupplyNames, json.at("supply"))};
  if (!json.at("spec").is_null()) info.spec = spec_from(json["spec"]);
  return info;
}

SourceSpec spec_from(const Json& spec) {
  return {.kind = spec.at("kind"), .paths = spec.at("paths"), .options = spec.at("options")};
}

Settings settings_from_options(const Json& owner) {
  Settings settings;
  const std::vector<std::string> words = owner.at("options");
  for (std::size_t i = 0; i < words.size(); ++i) {
    const auto row = std::ranges::find(settings_table(), words[i],
                                       [](const Setting& one) { return "--" + one.name; });
    if (row == settings_table().end() || row->get == nullptr ||
        (!row->type.empty() && i + 1 == words.size()))
      fail("its options cannot be right");
    row->parse(settings, row->type.empty() ? "" : words[++i]);
  }
  return settings;
}

bool is_edited(const Json& owner) {
  return owner.at("provenance").at("checksum") != checksum(owner);
}

void check_unedited(const Json& owner) {
  if (is_edited(owner)) fail("it was edited after it was written");
}

}  // namespace bitassay::reports
