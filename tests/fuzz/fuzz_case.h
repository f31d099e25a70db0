#pragma once

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <string>
#include <string_view>

#include "bitassay/source.h"
#include "cli/request/reading_options.h"
#include "input/labels.h"

namespace bitassay::testing {

// One input of a fuzzer: a line such as "gzip range=1:49 draws=6", and then a file's content.
struct FuzzCase {
  FuzzCase(const std::uint8_t* data, std::size_t size) {
    const std::string_view all(reinterpret_cast<const char*>(data), size);
    const std::string_view line = all.substr(0, all.find('\n'));
    content = all.substr(std::min(size, line.size() + 1));
    for (const auto part : std::views::split(line, ' ')) {
      const std::string word(part.begin(), part.end());
      if (const std::size_t equals = word.find('='); equals == std::string::npos) {
        kind = word;
      } else {
        add_option(word.substr(0, equals), word.substr(equals + 1));
      }
    }
  }

  std::string kind;  // The line's last word that is no option.
  KeyValues options;
  std::string content;

 private:
  // Options that name a file or a command are dropped, so that no input reaches beyond itself.
  void add_option(const std::string& name, const std::string& value) {
    if (std::ranges::contains(request::kReadingOptions, name, &request::ReadingOption::name) &&
        !request::is_for_models(name) && !(name == "weights" && input::names_a_file(value))) {
      options[name] = value;
    }
  }
};

}  // namespace bitassay::testing
