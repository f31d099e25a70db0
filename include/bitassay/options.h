#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bitassay {

// Reads 1000000, 1,000,000, 1_000_000, 1e6, 2^20 or 0x100000. `what` names it in an error.
std::uint64_t parse_count(std::string_view text, std::string_view what);
double parse_real(std::string_view text, std::string_view what);

using KeyValues = std::map<std::string, std::string>;

// Adds "key=value". It is an error to leave out the "=" or to give a key twice.
void add_key_value(KeyValues& values, std::string_view pair, std::string_view what);

// A source's options. Whoever understands one asks for it; one that nobody asks for is an error.
class Options {
 public:
  explicit Options(KeyValues values) : values_(std::move(values)) {}

  std::optional<std::string> text(const std::string& key);
  // These record the fallback when they use it, so that a result holds every value used.
  std::uint64_t count(const std::string& key, std::uint64_t fallback);
  double real(const std::string& key, double fallback);

  void reject_unasked(std::string_view owner) const;
  [[nodiscard]] const KeyValues& values() const { return values_; }

 private:
  KeyValues values_;
  std::vector<std::string> asked_;
};

}  // namespace bitassay
