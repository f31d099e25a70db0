#pragma once

#include <map>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "bitassay/settings.h"

// A run's settings, a row each. The command line, Python, the result file, the command that repeats
// a run, shards and the history's key all read this table.
namespace bitassay {

using SettingValue = std::variant<std::monostate, bool, std::uint64_t, double, std::string,
                                  std::vector<std::string>, std::map<std::string, std::uint64_t>>;

struct Setting {
  // The commands that offer it. Each offers those of the ones before it too.
  enum class Scope { kWindows, kSweep, kCompare, kRun };

  std::string name;  // As typed, without its dashes.
  std::string type;  // What its value looks like. Empty for a flag.
  std::string help;
  void (*parse)(Settings& settings, const std::string& text);
  // Null for a setting that cannot change a result. Otherwise result files record what it returns,
  // unless that is std::monostate.
  SettingValue (*get)(const Settings& settings) = nullptr;
  Scope scope = Scope::kWindows;
  bool repeatable = false;

  // Its name in JSON and in Python.
  [[nodiscard]] std::string member() const;
};

// The key of the note that heads a report.
inline constexpr const char* kTitleNote = "title";

std::span<const Setting> settings_table();

// The options that give these settings, leaving out defaults and what cannot change a result.
std::vector<std::string> as_options(const Settings& settings);

// Equal for settings that must give equal results, whatever the order and case of their names.
std::string fingerprint(Settings settings);

// Whether the option has the second of its two values.
bool is_second(const std::string& name, const std::string& text, const char* first,
               const char* second);

}  // namespace bitassay
