#include "core/settings/seeds.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <ranges>

#include "bitassay/options.h"
#include "core/base/fail.h"
#include "core/base/text.h"

namespace bitassay {

std::vector<std::uint64_t> parse_seeds(const std::string& text, std::size_t most) {
  std::vector<std::uint64_t> seeds;
  const std::string ranges = text.find_first_of(",:") == std::string::npos ? "1:" + text : text;
  for (const auto part : std::views::split(ranges, ',')) {
    const std::string item = boost::trim_copy(std::string(part.begin(), part.end()));
    if (item.size() > 1 && item[0] == '0' && std::isdigit(item[1]) != 0)
      fail("--seeds is '{}', but commas separate seeds; write a thousand as 1000", text);
    const std::size_t colon = item.find(':');
    const std::uint64_t first = parse_count(item.substr(0, colon), "a seed in --seeds");
    const std::uint64_t last = parse_count(item.substr(colon + 1), "a seed in --seeds");
    if (last < first || last - first >= most - seeds.size()) {
      fail("--seeds is '{}'; give 1 to {} seeds, as 1:10", text.substr(0, 60), with_commas(most));
    }
    for (std::uint64_t i = 0; i <= last - first; ++i) seeds.push_back(first + i);
  }
  return seeds;
}

std::string describe_seeds(std::span<const std::uint64_t> seeds) {
  const auto follows = [](std::uint64_t a, std::uint64_t b) { return b > a && b - a == 1; };
  std::vector<std::string> ranges;
  for (const auto range : seeds | std::views::chunk_by(follows)) {
    ranges.push_back(range.size() == 1 ? fmt::to_string(range.front())
                                       : fmt::format("{}:{}", range.front(), range.back()));
  }
  return fmt::to_string(fmt::join(ranges, ","));
}

void check_distinct(std::span<const std::uint64_t> seeds) {
  std::vector<std::uint64_t> sorted(seeds.begin(), seeds.end());
  std::ranges::sort(sorted);
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end())
    fail("--seeds has {} twice; give each once", *twice);
}

}  // namespace bitassay
