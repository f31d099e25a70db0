#pragma once

#include <functional>
#include <optional>
#include <string>

#include "bitassay/result.h"
#include "core/base/json_library.h"

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(ordered_json& json, const std::optional<T>& value) {
    json = value ? ordered_json(*value) : ordered_json();
  }
  static void from_json(const ordered_json& json, std::optional<T>& value) {
    value = json.is_null() ? std::nullopt : std::optional(json.get<T>());
  }
};

// The result files: docs/results.md.
namespace bitassay::reports {

using Json = nlohmann::ordered_json;

inline constexpr const char* kResultFormat = "bitassay-result/1";
inline constexpr const char* kDeviceFormat = "bitassay-device/1";
inline constexpr std::size_t kLargestResultFile = std::size_t{2} << 30;

using TakeResult = std::function<void(const Json&)>;

// Throws a Json::exception if it is no JSON. If there is a `take_result`, each result in the list
// "results" goes to it as soon as it is read, and is left out of the document.
Json parse(std::string_view text, const std::string& name, std::vector<std::string>& repeated_keys,
           const TakeResult& take_result = nullptr);
// A line for each member, and for each item of a list of objects.
std::string print(const Json& json);
// As it would be printed that deep in a document.
std::string print_nested(const Json& json, std::size_t depth);

// Of everything but the checksum itself. Spacing, key order and the spelling of numbers do not
// count.
std::string checksum(const Json& result);

Json result_json(const Result& result);
// Throws Error, with the cause alone, or a Json::exception.
Result result_from(const Json& json);

Json battery_json(const BatteryResult& battery);
// Those that a result lists, or else those that its rows imply.
std::vector<BatteryResult> batteries_from(const Json& result);

// These throw Error unless the number is in its range. Two such counts can be added.
std::uint64_t count_at(const Json& json, const char* key);
double chance_from(const Json& json);

// As recorded, with the sizes that were used.
Settings settings_from(const Json& result);

std::string to_hex(const std::vector<std::uint8_t>& bytes);
std::vector<std::uint8_t> from_hex(const Json& text);

}  // namespace bitassay::reports
