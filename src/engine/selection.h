#pragma once

#include <optional>
#include <span>
#include <vector>

#include "bitassay/settings.h"
#include "bitassay/test.h"

namespace bitassay::engine {

struct Choice {
  const TestKind* kind = nullptr;
  bool named = false;                       // Asked for by its own name, not as part of a battery.
  std::optional<int> value = std::nullopt;  // Of its parameter, if the user set one.

  [[nodiscard]] bool has_own_span() const { return kind->has_own_span; }
};

// Checks the settings, and resolves their names, in the catalog's order. Needs no input.
std::vector<Choice> select_tests(const Settings& settings, std::span<const TestKind> kinds);

}  // namespace bitassay::engine
