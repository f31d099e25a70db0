#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "wording.h"

namespace bitassay::reports {
namespace {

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
    for (const auto& [key, value] : spec.options) pairs.push_back(fmt::format("{}={}", key, value));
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

}  // namespace

std::string command_for(const Result& result) {
  if (!result.source.spec) return "";
  const Settings& settings = result.settings;
  const Settings usual;
  std::vector<std::string> words{"bitassay", "run"};
  add_source(words, *result.source.spec);
  const auto add = [&](bool needed, const char* option, const auto& value) {
    if (needed) words.insert(words.end(), {option, fmt::to_string(value)});
  };
  const bool has_sequences = !result.sequence_rows().empty();
  add(has_sequences, "--bits", result.bits);
  add(has_sequences, "--sequences",
      result.shard ? result.shard->sequences_in_all : result.sequences);
  if (settings.shard)
    add(true, "--shard", fmt::format("{}/{}", settings.shard->index, settings.shard->count));
  add(!settings.tests.empty(), "--tests", fmt::join(settings.tests, ","));
  add(result.span.has_value(), "--span", result.span.value_or(0));
  for (const auto& [name, value] : settings.parameters)
    add(true, "--set", fmt::format("{}={}", name, value));
  add(settings.alpha != usual.alpha, "--alpha", settings.alpha);
  add(settings.method != usual.method, "--method", "corrected");
  add(settings.rule != usual.rule, "--verdict", "nist");
  add(settings.false_alarm_rate != usual.false_alarm_rate, "--false-alarm-rate",
      settings.false_alarm_rate);
  for (const FileDigest& plugin : result.plugins) add(true, "--plugin", plugin.path);
  std::ranges::transform(words, words.begin(), shell_word);
  return fmt::to_string(fmt::join(words, " "));
}

}  // namespace bitassay::reports
