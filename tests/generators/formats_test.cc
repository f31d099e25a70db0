#include "bitassay/formats.h"

#include <gtest/gtest.h>

#include "bitassay/bitassay.h"
#include "support/memory_bytes.h"
#include "support/samples.h"

namespace bitassay::testing {
namespace {

TEST(Formats, EachThatIsWrittenIsReadBackInPiecesOfAnySize) {
  const PlainBits bits = drain(*open_source("mt19937:"), 100, 640'000);
  for (const Format& format : formats()) {
    if (format.is_float || format.encoding == Encoding::kFloat) continue;
    std::string content;
    generate(parse_source("mt19937:"), format, {.bits = bits.size()},
             [&](std::string_view piece) { content += piece; });
    KeyValues options{{"format", std::string(format.name)}};
    if (format.encoding == Encoding::kInt) options["width"] = "32";
    for (const std::size_t piece : {7, 70'001})
      EXPECT_TRUE(drain(*read_content(content, options, piece), 1'237) == bits) << format.name;
  }
}

}  // namespace
}  // namespace bitassay::testing
