#include <fmt/format.h>
#include <gmock/gmock.h>

#include "bitassay/error.h"
#include "support/memory_bytes.h"
#include "support/samples.h"

namespace bitassay::testing {
namespace {

using ::testing::HasSubstr;

// Seeded choices of the ways in which people write the same values down.
class Scribe {
 public:
  explicit Scribe(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t below(std::uint64_t limit) { return engine_() % limit; }
  std::string any(std::initializer_list<const char*> choices) {
    return choices.begin()[below(choices.size())];
  }

  std::string page(const std::vector<std::string>& items, const std::string& separator,
                   std::size_t per_line) {
    const std::string line_end = any({"\n", "\r\n", "\r", " \n"});
    std::string text = any({"", "\xEF\xBB\xBF"}) +
                       any({"", "# made by hand, 2 of 3", "Capture from the lab bench"}) + line_end;
    for (std::size_t i = 0; i < items.size(); ++i) {
      text += items[i] + ((i + 1) % per_line == 0 ? line_end : separator);
      if ((i + 1) % per_line == 0 && below(30) == 0)
        text += any({"", "# 1 more, 0 less"}) + line_end;
    }
    return text;
  }

  // Reads in pieces of odd sizes, so that values straddle every kind of edge.
  PlainBits read(const std::string& text, const KeyValues& options = {}) {
    return drain(*read_content(text, options, 1 + below(below(2) == 0 ? 9 : 90'000)),
                 1 + below(5'000));
  }

 private:
  std::mt19937_64 engine_;
};

void append(PlainBits& bits, std::uint64_t value, int width) {
  while (width-- > 0) bits.push_back(int(value >> width & 1));
}

TEST(Readers, BitTextHoweverLaidOut) {
  at_each_simd_level([] {
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
      Scribe scribe(seed);
      const PlainBits bits =
          random_bits(200 + scribe.below(seed % 10 == 0 ? 100'000 : 3'000), seed);
      std::vector<std::string> items;
      for (const int bit : bits) items.push_back(std::to_string(bit));
      const std::string text = scribe.page(items, scribe.any({"", "", " ", "\t", ",", ", ", ";"}),
                                           seed % 3 == 0 ? 1 : 3 + scribe.below(200));
      ASSERT_EQ(scribe.read(text), bits) << seed;
    }
  });
}

TEST(Readers, IntegersHoweverSpelt) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Scribe scribe(seed);
    const int width = 11 + int(scribe.below(40));
    const std::string form =
        scribe.any({"{}", "{}", "+{}", "{:#x}", "{:#X}", "{}.0", "\"{}\"", "{:016}"});
    PlainBits bits;
    std::vector<std::string> items(100 + scribe.below(seed % 20 == 0 ? 20'000 : 300));
    for (std::string& item : items) {
      const std::uint64_t value = scribe.below(std::uint64_t{1} << width);
      append(bits, value, width);
      item = fmt::format(fmt::runtime(form), value);
    }
    const std::string text = scribe.page(items, scribe.any({" ", ",", ", ", ";", "\t"}),
                                         seed % 2 == 0 ? 1 : 7 + scribe.below(9));
    ASSERT_EQ(scribe.read(text, {{"width", std::to_string(width)}}), bits) << seed;
  }
}

TEST(Readers, IntegersOfEveryLengthUpToTheLargest) {
  std::string text = "0\n";
  PlainBits bits(64);
  for (int shift = 0; shift < 64; ++shift) {
    text += fmt::format("{}\r\n", UINT64_MAX >> shift);
    append(bits, UINT64_MAX >> shift, 64);
  }
  EXPECT_EQ(drain(*read_content(text, {{"width", "64"}})), bits);
  EXPECT_THAT(
      [&] { drain(*read_content(text + "18446744073709551616\n", {{"width", "64"}})); },
      ::testing::ThrowsMessage<Error>(HasSubstr("line 66: '18446744073709551616' is too large")));
}

TEST(Readers, FloatsHoweverSpelt) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Scribe scribe(seed);
    const std::string form = scribe.any({"{}", "{:.17g}", "{:.18e}", "{:.16E}"});
    const bool decimal_comma = scribe.below(3) == 0;
    PlainBits bits;
    std::vector<std::string> items(100 + scribe.below(seed % 20 == 0 ? 9'000 : 300));
    for (std::string& item : items) {
      const std::uint64_t numerator = scribe.below(std::uint64_t{1} << 53);
      append(bits, numerator, 53);
      item = fmt::format(fmt::runtime(form), double(numerator) * 0x1p-53);
      if (decimal_comma) std::ranges::replace(item, '.', ',');
    }
    const std::string text = scribe.page(
        items, decimal_comma ? scribe.any({";", "\t", " "}) : scribe.any({" ", ",", ";"}),
        seed % 2 == 0 ? 1 : 7 + scribe.below(9));
    ASSERT_EQ(scribe.read(text, {{"window", "fixed:53"}}), bits) << seed;
  }
}

TEST(Readers, HexHoweverGrouped) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Scribe scribe(seed);
    const std::string form = scribe.any({"{:02x}", "{:02X}", "0x{:02x}", "0X{:02X}"});
    PlainBits bits;
    std::vector<std::string> items(100 + scribe.below(seed % 20 == 0 ? 50'000 : 300));
    for (std::string& item : items) {
      const std::uint64_t byte = scribe.below(256);
      append(bits, byte, 8);
      item = fmt::format(fmt::runtime(form), byte);
    }
    const std::string separator =
        form[0] == '0' ? scribe.any({" ", ", "}) : scribe.any({"", " ", ":"});
    ASSERT_EQ(scribe.read(scribe.page(items, separator, 1 << scribe.below(7))), bits) << seed;
  }
}

std::string refusal(const std::string& content, const KeyValues& options = {}) {
  try {
    drain(*read_content(content, options));
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Readers, ReadTablesAndPythonPrintouts) {
  const PlainBits expected = parse_bits("000100101111");
  const KeyValues width{{"width", "4"}};
  for (const char* text : {"[1, 2, 15]", "[ 1  2\n 15]", "array([ 1,  2, 15], dtype=uint8)",
                           "tensor([1., 2., 15.])", "[np.int64(1), np.int64(2), np.int64(15)]",
                           "[[1]\n [2]\n [15]]\n", "1e0\n2.000e+00\n1.5e1"}) {
    EXPECT_EQ(drain(*read_content(text, width)), expected) << text;
  }
  for (const char* text :
       {"time,Value,unit\n10:01,1,V\n10:02,2,V\n10:03,15,V\n",
        "Bench log\n\n\"a;b\";value\r\n\"x;y\";1\r\n;\r\nz;2\r\nw;15\r\n",
        "# step value\n0 1\n1  2\n2 15\n", "id,value,note\n-,mV,-\na,1,x\nb,2,y\nc,15,z\n",
        ",value\n0,1\n1,2\n2,15\n"}) {
    for (const char* column : {"value", "2"}) {
      EXPECT_EQ(drain(*read_content(text, {{"width", "4"}, {"column", column}})), expected) << text;
    }
  }
  EXPECT_EQ(drain(*read_content("[True, False, True]")), parse_bits("101"));
  EXPECT_EQ(drain(*read_content("-8\n-7\n7\n", {{"range", "-8:7"}})), parse_bits("000000011111"));
  EXPECT_EQ(drain(*read_content("gA==\nQQ==\n", {{"format", "base64"}})),
            parse_bits("1000000001000001"));
}

// Each row in turn loses a value, wherever that falls in the pieces that are read.
TEST(Readers, FindTheLineOfAnEmptyCell) {
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    Scribe scribe(seed);
    const std::string separator = scribe.any({",", ", ", ";", "\t"});
    const std::string line_end = scribe.any({"\n", "\r\n", "\r"});
    const std::string closing = scribe.below(3) == 0 ? separator : "";
    const std::uint64_t rows = seed % 10 == 0 ? 9'000 : 40;
    const std::uint64_t lost_row = scribe.below(rows - 1);
    const std::uint64_t lost_column = scribe.below(4);
    std::string text;
    for (std::uint64_t i = 0; i < 4 * rows; ++i) {
      if (i != 4 * lost_row + lost_column) text += std::to_string(1'000 + scribe.below(3'000));
      text += i % 4 == 3 ? closing + line_end : separator;
    }
    EXPECT_THAT([&] { scribe.read(text, {{"width", "12"}}); },
                ::testing::ThrowsMessage<Error>(HasSubstr(fmt::format("line {}:", lost_row + 1))))
        << seed;
  }
}

TEST(Readers, WideIntegersInAnyBase) {
  const PlainBits expected =
      parse_bits(std::string(69, '0') + "101" + "1" + std::string(70, '0') + "1");
  for (const std::string& text :
       {std::string("5\n2361183241434822606849\n"), std::string("0x5\n0x800000000000000001\n"),
        "0b101\n0b1" + std::string(70, '0') + "1\n"}) {
    EXPECT_EQ(drain(*read_content(text, {{"width", "72"}})), expected) << text;
    EXPECT_THAT(refusal(text, {{"width", "71"}}), HasSubstr("has more than 71 bits"));
  }
}

TEST(Readers, RefuseWhatTheyWouldHaveToGuess) {
  const KeyValues fixed{{"window", "fixed:8"}};
  const std::string floats = "0.12345678901234567\n0.7654321098765432\n";
  const std::vector<std::tuple<std::string, KeyValues, std::string>> cases{
      {"0101\n0121\n0110\n", {}, "line 2: stray character '2'"},
      {"01x1010101\n0101010101\n", {}, "line 1: stray character 'x'"},
      {"bit\nNaN\n0\n1\n1\n0\n1\n0\n0\n1\n", {}, "line 2: stray character 'N'"},
      {"0110\n1001\n#N/A\n0011\n0101\n0111\n0001\n", {}, "line 3: #N/A is a spreadsheet's error"},
      {"7\n#DIV/0!\n9\n", {{"width", "4"}}, "line 2: '#DIV/0!' is not a number"},
      {"day,n,ok\n1,,yes\n2,3,no\n3,4,no\n",
       {{"width", "4"}, {"column", "2"}},
       "line 2: '1,,yes' has no value"},
      {"\"44,572\",\"21,414\"\n\"19,252\",\"34,326\"\n", {{"width", "16"}}, "thousands separators"},
      {"17\n4000\n256\n", {}, "between 17 and 4000. Add --width 12"},
      {"17\n-40\n256\n", {}, "--range -512:511"},
      {"17\n\n256\n", {{"width", "8"}}, "line 3: 256 is outside the range 0 to 255"},
      {"17\n2.5\n25\n", {{"width", "8"}}, "line 2: '2.5' is not an integer"},
      {"4.29497E+09\n17\n", {{"width", "33"}}, "too few digits"},
      {"1,234,567\n12,345\n", {{"width", "32"}}, "groups of three"},
      {"12,5\n13,25\n", {}, "decimal comma"},
      {"a,b\n1,2\n3,4\n", {{"width", "4"}}, "--column (a, b)"},
      {"a,b\n1,2\n3,\n", {{"width", "4"}, {"column", "b"}}, "line 3: '3,' has no value"},
      {"n\n1\n\"\"\n2\n", {{"width", "4"}, {"column", "n"}}, "line 3: '\"\"' has no value"},
      {"a,b\n1,2\n", {{"column", "c"}}, "no column 'c'"},
      {"[1 2 ... 7 8]", {{"width", "4"}}, "'...' stands for values left out"},
      {floats, {}, "--window fixed:N"},
      {floats + "nan\n", fixed, "line 3: nan is not a finite number"},
      {"NaN\n" + floats, fixed, "line 1: nan"},
      {floats + "-inf\n", fixed, "line 3: -inf"},
      {floats + "1.5\n", fixed, "line 3: 1.5 is outside [0, 1]"},
      {"0.123\n0.456\n", fixed, "too few digits"},
      {"0x1f\n0x3ab\n0xc\n0xdd\n", {}, "--width 10"},
      {"Call me when the capture is done.\n", {}, "--format bytes"},
      {"PK\x03\x04 and so on", {}, "damaged zip"},
      {"1,2,3\n4,,6\n7,8,9\n1,2,3\n", {{"width", "4"}}, "line 2: '4,,6' has no value in column 2"},
      {"1;2\r\n3;\r\n\r\n5;6\r\n7;8\r\n",
       {{"width", "4"}},
       "line 2: '3;' has no value in column 2"},
      {"t,v\n2027-01-04 10:00,\n2027-01-04 10:01,3\n2027-01-04 10:02,4\n2027-01-04 10:03,5\n",
       {{"width", "4"}, {"column", "v"}},
       "line 2:"},
      {"n,v\n0,\n1,0.123456789\n2,0.987654321\n",
       {{"window", "fixed:8"}, {"column", "v"}},
       "line 2:"},
      {"[1, 2, , 4]", {{"width", "4"}}, "has no value in column 3"},
      {"1'234'567\n12'345\n", {{"width", "32"}}, "thousands separators"},
      {"n,v\na,\"1,234,567\"\nb,\"2,345,678\"\n",
       {{"width", "32"}, {"column", "v"}},
       "thousands separators"},
      {"\x1F\x8B\x08\x01 and so on", {}, "damaged gzip"},
      {"abcde", {{"format", "u32"}}, "no whole number of 32-bit values"},
      {"type: d\ncount: 3\nnumbit: 8\n1\n2\n", {}, "promises 3 values"},
      {std::string(2'000'000, '7'), {{"format", "int"}, {"width", "8"}}, "too long"},
  };
  for (const auto& [content, options, cause] : cases)
    EXPECT_THAT(refusal(content, options), HasSubstr(cause));
}

}  // namespace
}  // namespace bitassay::testing
