#include "engine/catalog/privacy.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>

#include "bitassay/catalog.h"
#include "core/base/sha256.h"
#include "engine/catalog/lineage.h"

namespace bitassay {

// It skips NAME=value words to find the program. It gives up at a quote or other shell syntax,
// after which a word could be part of a secret.
std::string without_arguments(const std::string& command) {
  const std::string trimmed = boost::trim_copy(command);
  std::vector<std::string> words;
  boost::split(words, trimmed, boost::is_space(), boost::token_compress_on);
  for (const std::string& word : words) {
    if (boost::all(word, boost::is_alnum() || boost::is_any_of("_-+./")))
      return word + (words.size() > 1 ? " ..." : "");
    if (!boost::contains(word, "=") || word.find_first_of("'\"`\\$(<>|&;#") != std::string::npos)
      break;
  }
  return "...";
}

KeyValues without_commands(KeyValues options) {
  for (auto& [key, value] : options) {
    const auto command = boost::ifind_first(value, "exec:");
    if (!may_name_source(key) || command.empty()) continue;
    const auto start = std::size_t(command.end() - value.begin());
    value = value.substr(0, start) + without_arguments(value.substr(start));
  }
  return options;
}

// Only built-in generators count, since a plugin's may be a device that ignores its seed.
bool may_show_bits(const SourceInfo& source, std::optional<bool> asked) {
  if (asked || !source.spec) return asked.value_or(false);
  const GeneratorKind* root = built_in_generator(root_of(*source.spec).kind);
  return root != nullptr && root->repeatable;
}

void keep_secrets(Result& result) {
  if (!may_show_bits(result.source, result.settings.picture)) result.picture.clear();
  std::optional<SourceSpec>& spec = result.source.spec;
  if (!spec || spec->kind != "exec") return;
  std::string& command = spec->paths.at(0);
  if (result.shard) result.shard->command_tag = sha256_of(command).substr(0, 3);
  if (!result.settings.show_command) {
    command = without_arguments(command);
  } else if (!spec->options.contains("name")) {
    result.source.name = "exec:" + command;
  }
}

}  // namespace bitassay
