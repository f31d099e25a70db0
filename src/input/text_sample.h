#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bitassay/formats.h"
#include "input/input.h"

namespace bitassay::input {

struct Line {
  std::string_view text;
  std::size_t offset = 0;
  std::uint64_t number = 1;
};

// The start of a text, from which its layout is worked out. Valid until the input is next used.
struct TextSample {
  explicit TextSample(Input& input);

  std::string name;
  std::vector<Line> lines;  // Without empty rows and comments.
  Line last_comment;        // Before the first of those: numpy.savetxt puts its header in one.
};

// What the lines at the sample's end are written in: kBits, kHex, kBase64, or kInt for any numbers.
// `expects_integers` says that the user gave a width or a range.
Encoding guess_encoding(const TextSample& sample, bool expects_integers);

// How many of the sample's first lines are titles or headers.
std::size_t count_headers(const TextSample& sample, Encoding encoding);

// Whether the lines are hexadecimal values of unlike lengths, or with a top bit that is never set,
// so that their digits do not show their width.
bool hex_width_is_unclear(std::span<const Line> lines, bool named_by_user);

}  // namespace bitassay::input
