#include "core/settings/table.h"

#include <fmt/ranges.h>
#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <set>
#include <utility>

#include "core/base/fail.h"
#include "core/settings/size.h"

namespace bitassay {
namespace {

using Scope = Setting::Scope;
using Text = const std::string&;

template <class T>
SettingValue if_set(const std::optional<T>& value) {
  return value ? SettingValue(*value) : SettingValue();
}

SettingValue if_on(bool flag) { return flag ? SettingValue(true) : SettingValue(); }

void parse_sequences(Settings& settings, Text text) {
  settings.sequences =
      boost::iequals(text, "all") ? kAllSequences : parse_count(text, "--sequences");
}

void parse_tests(Settings& settings, Text text) {
  std::vector<std::string> names;
  for (const std::string& name : boost::split(names, text, boost::is_any_of(",")))
    settings.tests.push_back(boost::trim_copy(name));
}

void parse_parameter(Settings& settings, Text text) {
  KeyValues pair;
  add_key_value(pair, text, "--set");
  const auto& [name, value] = *pair.begin();
  if (!settings.parameters.emplace(name, parse_count(value, name)).second)
    fail("{} is set twice; set it once", name);
}

void parse_threads(Settings& settings, Text text) {
  const std::uint64_t threads = parse_count(text, "--threads");
  if (threads > kMaxThreads) fail("--threads is {}; give at most {}", threads, kMaxThreads);
  settings.threads = threads;
}

void parse_shard(Settings& settings, Text text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos) fail("--shard is '{}'; give K/N, as 0/8", text);
  settings.shard = {parse_count(text.substr(0, slash), "K in --shard K/N"),
                    parse_count(text.substr(slash + 1), "N in --shard K/N")};
}

std::vector<Setting> make_table() {
  return {
      {"bits", "N",
       "The length of each sequence, such as 1e6 or 2^20. Default: 1,048,576, or all of a shorter "
       "input",
       [](Settings& s, Text text) { s.bits = parse_count(text, "--bits"); },
       [](const Settings& s) { return if_set(s.bits); }},
      {"sequences", "N|all",
       "How many sequences to test. Default: all of a file, 1,000 from a generator, up to 1,000 "
       "from a pipe",
       parse_sequences, [](const Settings& s) { return if_set(s.sequences); }},
      {"tests", "A,B",
       "The tests or batteries to run; see `bitassay list`. Default: sp800-22, and outcomes for "
       "values with a stated range or distribution",
       parse_tests, [](const Settings& s) { return SettingValue(s.tests); }, Scope::kWindows, true},
      {"no-health", "",
       "Leave out the health checks (stuck bits, repeats, drift), which otherwise run with "
       "sp800-22",
       [](Settings& s, Text) { s.health = false; },
       [](const Settings& s) { return if_on(!s.health); }},
      {"span", "SIZE|all",
       "How much the extended battery reads, such as 1TiB; a bare number is bits. Default: 256MiB, "
       "or all of a shorter input",
       [](Settings& s, Text text) {
         s.span = boost::iequals(text, "all") ? kWholeSpan : parse_size(text, "--span");
       },
       [](const Settings& s) { return if_set(s.span); }},
      {"seconds", "N", "Stop the extended battery after N seconds, and judge what it has read",
       [](Settings& s, Text text) { s.seconds = parse_real(text, "--seconds"); }, nullptr,
       Scope::kRun},
      {"keep-going", "", "Let the extended battery read on after a clear failure",
       [](Settings& s, Text) { s.keep_going = true; },
       [](const Settings& s) { return if_on(s.keep_going); }},
      {"hash-all", "", "Hash all that the extended battery reads, and not only the first 256 MiB",
       [](Settings& s, Text) { s.hash_all = true; },
       [](const Settings& s) { return if_on(s.hash_all); }},
      {"resume", "FILE",
       "Save the extended battery's progress in this file, and resume from it if it exists",
       [](Settings& s, Text text) { s.resume = text; }, nullptr, Scope::kRun},
      {"continues", "",
       "With --resume: the input goes on from where it was left, as a device's does",
       [](Settings& s, Text) { s.continues = true; }, nullptr, Scope::kRun},
      {"set", "NAME=V",
       "Set a parameter of a test or a battery, such as Serial.m=12; see `bitassay list`",
       parse_parameter, [](const Settings& s) { return SettingValue(s.parameters); },
       Scope::kWindows, true},
      {"alpha", "A",
       "The significance level: a sequence passes a test with a p-value of at least A. Default: "
       "0.01",
       [](Settings& s, Text text) { s.alpha = parse_real(text, "--alpha"); },
       [](const Settings& s) { return SettingValue(s.alpha); }},
      {"method", "nist|corrected",
       "Show p-values as NIST's program computes them, or corrected for its known inaccuracies. "
       "Default: nist",
       [](Settings& s, Text text) {
         s.method =
             is_second("method", text, "nist", "corrected") ? Method::kCorrected : Method::kNist;
       },
       [](const Settings& s) {
         return SettingValue(std::string(s.method == Method::kNist ? "nist" : "corrected"));
       }},
      {"verdict", "calibrated|nist",
       "calibrated keeps to --false-alarm-rate; nist fails the run if any row is outside NIST's "
       "limits, as good sources often are. Default: calibrated",
       [](Settings& s, Text text) {
         s.rule =
             is_second("verdict", text, "calibrated", "nist") ? Rule::kNist : Rule::kCalibrated;
       },
       [](const Settings& s) {
         return SettingValue(std::string(s.rule == Rule::kNist ? "nist" : "calibrated"));
       }},
      {"false-alarm-rate", "A", "The chance that a perfect source fails. Default: 0.01",
       [](Settings& s, Text text) { s.false_alarm_rate = parse_real(text, "--false-alarm-rate"); },
       [](const Settings& s) { return SettingValue(s.false_alarm_rate); }},
      {"p-values", "", "Keep every sequence's p-values in the result",
       [](Settings& s, Text) { s.keep_p_values = true; },
       [](const Settings& s) { return SettingValue(s.keep_p_values); }, Scope::kCompare},
      {"picture", "",
       "Keep the first 16,384 bits in the result, for the report to draw. Default: only for a "
       "seeded generator",
       [](Settings& s, Text) { s.picture = true; },
       [](const Settings& s) { return if_on(s.picture.value_or(false)); }, Scope::kSweep},
      {"show-command", "", "Keep an exec: command's arguments in the result and its reports",
       [](Settings& s, Text) { s.show_command = true; }, nullptr, Scope::kSweep},
      {"note", "KEY=VALUE", "Record a note in the result, such as device=A17",
       [](Settings& s, Text text) { add_key_value(s.notes, text, "--note"); }, nullptr,
       Scope::kWindows, true},
      {"title", "TEXT", "Give the report this title, and lines for signatures",
       [](Settings& s, Text text) {
         add_key_value(s.notes, kTitleNote + ("=" + text), "--title");
       }},
      {"threads", "N", "How many threads to use; results do not depend on it. Default: all cores",
       parse_threads},
      {"save-bits", "FILE",
       "Save the bits tested, so that `bitassay verify` can check a run on a device or a pipe",
       [](Settings& s, Text text) { s.save_bits = text; }, nullptr, Scope::kRun},
      {"shard", "K/N", "Split the sequences into N shards, and test only shard K, counting from 0",
       parse_shard, nullptr, Scope::kRun},
  };
}

// Adds the words that give one setting on the command line.
struct Speller {
  void operator()(std::monostate) const {}
  void operator()(bool /*flag*/) const { words.push_back(option); }
  void operator()(const std::vector<std::string>& names) const { (*this)(fmt::join(names, ",")); }
  void operator()(const std::map<std::string, std::uint64_t>& pairs) const {
    for (const auto& [name, value] : pairs) (*this)(fmt::format("{}={}", name, value));
  }
  void operator()(const auto& value) const {
    words.insert(words.end(), {option, fmt::to_string(value)});
  }

  std::string option;
  std::vector<std::string>& words;
};

}  // namespace

std::string Setting::member() const { return boost::replace_all_copy(name, "-", "_"); }

std::span<const Setting> settings_table() {
  static const std::vector<Setting> kTable = make_table();
  return kTable;
}

std::vector<std::string> as_options(const Settings& settings) {
  std::vector<std::string> words;
  for (const Setting& setting : settings_table()) {
    if (setting.get != nullptr && setting.get(settings) != setting.get({}))
      std::visit(Speller{"--" + setting.name, words}, setting.get(settings));
  }
  return words;
}

std::string fingerprint(Settings settings) {
  std::set<std::string> tests;
  for (const std::string& test : settings.tests) tests.insert(boost::to_lower_copy(test));
  settings.tests.assign(tests.begin(), tests.end());
  for (const auto& [name, value] : std::exchange(settings.parameters, {}))
    settings.parameters[boost::to_lower_copy(name)] = value;
  return boost::join(as_options(settings), " ");
}

bool is_second(const std::string& name, const std::string& text, const char* first,
               const char* second) {
  const std::string given = boost::to_lower_copy(text);
  if (given != first && given != second)
    fail("--{} is '{}'; give {} or {}", name, given, first, second);
  return given == second;
}

}  // namespace bitassay
