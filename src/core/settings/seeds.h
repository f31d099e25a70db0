#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace bitassay {

// Reads --seeds: ranges and single seeds, as 1:10 or 3,5,8:9. One number N alone is 1:N.
std::vector<std::uint64_t> parse_seeds(const std::string& text, std::size_t most);

// The text that parse_seeds() reads back as these, if they are two or more.
std::string describe_seeds(std::span<const std::uint64_t> seeds);

// Throws if one is there twice.
void check_distinct(std::span<const std::uint64_t> seeds);

}  // namespace bitassay
