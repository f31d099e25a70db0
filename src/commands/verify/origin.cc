#include "commands/verify/origin.h"

#include <algorithm>
#include <filesystem>

#include "core/base/fail.h"
#include "engine/catalog/lineage.h"
#include "input/byte_stream.h"
#include "input/labels.h"
#include "provenance_json.h"

namespace bitassay::audit {
namespace {

namespace fs = std::filesystem;

bool is_data(const SourceSpec& spec) { return spec.kind == "file" || spec.kind == "exec"; }

SourceSpec saved_bits_at(const std::string& path) {
  return {.paths = {path}, .options = {{"format", "bytes"}, {"compression", "none"}}};
}

}  // namespace

bool take_same_options(const SourceSpec& recorded, const SourceSpec& given) {
  return recorded.kind == given.kind || (is_data(recorded) && is_data(given));
}

std::string find_recorded_file(const std::string& path, const std::string& result_path) {
  for (const fs::path& candidate : {fs::path(path), fs::path(result_path).parent_path() / path}) {
    if (std::error_code ignored;
        fs::is_regular_file(candidate, ignored) || fs::is_directory(candidate, ignored))
      return candidate;
  }
  fail(
      "the result's input '{}' is not there; put it back, or give its new path or any saved bits "
      "with --source",
      path);
}

Origin recorded_origin(const Json& source, const std::string& result_path, const Catalog& catalog,
                       std::string_view way_out) {
  if (!source.at("spec").is_null()) {
    SourceSpec spec = reports::spec_from(source["spec"]);
    if (is_repeatable(spec, catalog)) return {spec};
    if (spec.kind == "file" && source.at("supply") == "file") {
      for (std::string& path : spec.paths) path = find_recorded_file(path, result_path);
      if (const auto weights = spec.options.find("weights");
          weights != spec.options.end() && input::names_a_file(weights->second))
        weights->second = find_recorded_file(weights->second, result_path);
      return {spec};
    }
  }
  if (source.at("saved_bits").is_null()) {
    fail(
        "the bits came from {}, which verify does not open or run just because a result file names "
        "it; {}",
        source.at("name").get<std::string>(), way_out);
  }
  return {saved_bits_at(find_recorded_file(source["saved_bits"], result_path)), true};
}

std::set<std::string> hashes_in(const Json& saved) {
  std::set<std::string> hashes;
  for (const Json& battery : saved.value("batteries", Json::array()))
    hashes.insert(battery.value("sha256", ""));
  if (const Json& hash = saved.at("source").at("sha256"); !hash.is_null()) hashes.insert(hash);
  return hashes;
}

Origin given_origin(SourceSpec spec, const Json& source, const std::set<std::string>& hashes) {
  std::error_code ignored;
  if (spec.kind == "file" && spec.paths.size() == 1 &&
      fs::is_regular_file(spec.paths[0], ignored) && !source.at("saved_bits").is_null() &&
      hashes.contains(input::digest_file(spec.paths[0]).sha256)) {
    return {saved_bits_at(spec.paths[0]), true};
  }
  if (!source.at("spec").is_null()) {
    const SourceSpec recorded = reports::spec_from(source["spec"]);
    if (take_same_options(recorded, spec)) {
      // A command or a plugin that feeds a model must be named again.
      for (const auto& option : recorded.options) {
        if (!may_name_source(option.first) || is_data(recorded) || is_repeatable(recorded))
          spec.options.insert(option);
      }
    }
  }
  return {spec};
}

void check_plugins(const Json& saved, const Catalog& catalog) {
  const Json& plugins = saved.at("provenance").at("plugins");
  for (std::size_t i = 0; i < std::min(plugins.size(), catalog.plugins.size()); ++i) {
    const auto loaded = std::ranges::find(
        catalog.plugins, plugins[i].at("sha256").get<std::string>(), &FileDigest::sha256);
    if (loaded == catalog.plugins.end() || loaded->sha256 == catalog.plugins[i].sha256) continue;
    fail("the run loaded {} as plugin {}; give --plugin in that order", loaded->path, i + 1);
  }
  if (plugins.size() <= catalog.plugins.size()) return;
  fail(
      "the run used the plugin {}, which verify does not load just because a result file names it; "
      "if you trust it, give it with --plugin",
      plugins.at(catalog.plugins.size()).at("path").get<std::string>());
}

}  // namespace bitassay::audit
