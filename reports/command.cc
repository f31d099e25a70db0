#include "command.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "core/settings/repeat.h"
#include "core/settings/table.h"
#include "engine/catalog/lineage.h"
#include "wording.h"

namespace bitassay::reports {

std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-./:=,+@").find(char(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  return "'" + boost::replace_all_copy(word, "'", "'\\''") + "'";
}

void add_source(std::vector<std::string>& words, SourceSpec spec) {
  spec.options.erase("name");
  if (spec.kind != "file" && spec.kind != "exec") {
    std::vector<std::string> pairs;
    for (const std::string& path : spec.paths) pairs.push_back("path=" + path);
    for (const auto& [key, value] : spec.options) pairs.push_back(spell_option(key, value));
    words.push_back(fmt::format("{}:{}", spec.kind, fmt::join(pairs, ",")));
    return;
  }
  for (const std::string& path : spec.paths) {
    // "./" keeps a file from being read as an option or a generator.
    const bool is_clear = path == "-" || path.starts_with('/') || path.starts_with("./");
    words.push_back(spec.kind == "exec" ? "exec:" + path : is_clear ? path : "./" + path);
  }
  for (const auto& [key, value] : spec.options) words.push_back(fmt::format("--{}={}", key, value));
}

std::string shell_command(std::vector<std::string> words, std::span<const FileDigest> plugins) {
  for (const FileDigest& plugin : plugins) words.insert(words.end(), {"--plugin", plugin.path});
  std::ranges::transform(words, words.begin(), shell_word);
  return fmt::to_string(fmt::join(words, " "));
}

std::string command_for(const Result& result) {
  if (!result.source.spec) return "";
  std::vector<std::string> words{"bitassay", "run"};
  add_source(words, *result.source.spec);
  std::ranges::move(as_options(settings_to_repeat(result)), std::back_inserter(words));
  if (const auto& shard = result.settings.shard)
    words.insert(words.end(), {"--shard", fmt::format("{}/{}", shard->index, shard->count)});
  return shell_command(std::move(words), result.plugins);
}

}  // namespace bitassay::reports
