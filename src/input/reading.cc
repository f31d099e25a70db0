#include "input/reading.h"

#include <boost/algorithm/string/predicate.hpp>

#include "base/fail.h"
#include "bits/window.h"
#include "input/detect.h"
#include "input/digit_text.h"
#include "input/float_bits.h"
#include "input/integers.h"
#include "input/number_layout.h"
#include "input/raw_values.h"

namespace bitassay::input {
namespace {

Reading typed(std::unique_ptr<ValueSource> values, IntegerHints hints, Options& options) {
  if (!values->type.is_float) values = settle_integers(std::move(values), hints, options);
  return {.values = std::move(values)};
}

// Packed bytes stay packed, unless an option asks for more than all their bits in order.
Reading packed(std::unique_ptr<Source> bytes, Options& options, bool want_values) {
  const bool reordered = !boost::iequals(options.text("bit-order").value_or("msb"), "msb");
  const bool narrowed = options.text("window") || options.text("width") || options.text("range");
  if (!want_values && !reordered && !narrowed) {
    bytes->info.read_as += ", most significant bit first";
    return {.bits = std::move(bytes)};
  }
  auto values = raw_values(std::move(bytes), {find_format("u8")});
  return narrowed ? typed(std::move(values), {}, options) : Reading{.values = std::move(values)};
}

Reading read_npy(std::unique_ptr<Input> input, Options& options) {
  RawLayout layout = read_npy_header(*input);
  input->info.read_as += "a NumPy array";
  const std::string column = options.text("column").value_or("all");
  if (column == "all") {
    layout.columns = 1;
  } else {
    layout.column = parse_count(column, "--column of an array") - 1;
    if (layout.column >= layout.columns || layout.columns > 1 << 24) {
      fail("{} has no column {}; its columns are 1 to {}", input->info.name, column,
           layout.columns);
    }
    input->info.read_as += ", column " + column;
  }
  const IntegerHints hints{WidthRule::kIfFilled, layout.format.is_signed};
  return typed(raw_values(std::move(input), layout), hints, options);
}

Reading read_text(std::unique_ptr<Input> input, std::optional<Encoding> named, Options& options,
                  bool want_values) {
  const TextSample sample(*input);
  const bool dieharder = named ? named == Encoding::kDieharder : has_dieharder_header(sample);
  const bool sized = options.text("width") || options.text("range");
  const bool is_table = options.text("column").has_value();
  Encoding encoding = named ? *named : guess_encoding(sample, sized);
  if (is_table && named != Encoding::kHex) encoding = Encoding::kInt;
  const std::size_t headers = dieharder ? kDieharderHeaders : count_headers(sample, encoding);
  const auto rows = std::span(sample.lines).subspan(headers);
  const bool hex_values = encoding == Encoding::kHex &&
                          (sized || is_table || hex_width_is_unclear(rows, named.has_value()));
  const bool numbers = dieharder || hex_values || encoding >= Encoding::kInt;
  if (sized && !numbers && encoding == Encoding::kBits) {
    fail(
        "{} is text of 0 and 1; leave out --width and --range, or add --format int if those are "
        "decimal numbers",
        sample.name);
  }
  NumberLayout layout;
  if (numbers) {
    layout = dieharder
                 ? dieharder_layout(sample)
                 : find_number_layout(sample, headers, hex_values ? encoding : named, options);
  }
  const Line first = rows.front();
  input->skip(first.offset);
  const std::string start = headers > 0 ? fmt::format(" from line {}", first.number) : "";

  if (!numbers) {
    const bool is_plain_file = input->info.size.has_value();
    auto bits = digit_text(std::move(input), encoding, first.number);
    bits->info.read_as += start;
    Reading reading = encoding == Encoding::kBits ? Reading{.bits = std::move(bits)}
                                                  : packed(std::move(bits), options, want_values);
    reading.cheap_to_check = is_plain_file;
    return reading;
  }
  input->info.read_as += (dieharder ? "dieharder text" : "text") + start;
  if (layout.column) input->info.read_as += fmt::format(", column {}", *layout.column + 1);
  if (layout.decimal_comma) input->info.read_as += ", with decimal commas";
  if (!dieharder) {
    return typed(number_text(std::move(input), layout, first.number),
                 {WidthRule::kUnknown, layout.is_signed}, options);
  }
  Options declared(options.text("range") || options.text("width")
                       ? options.values()
                       : KeyValues{{"width", std::to_string(layout.type.width)}});
  layout.type.width = 64;
  return typed(number_text(std::move(input), layout, first.number), {}, declared);
}

}  // namespace

Reading read_stream(std::unique_ptr<ByteStream> bytes, Options& options, bool want_values) {
  const auto name = options.text("format");
  std::optional<Format> format = name ? std::optional(find_format(*name)) : std::nullopt;
  const std::string compression = options.text("compression").value_or("auto");
  if (compression != "auto" && compression != "none") {
    fail("--compression is '{}'; give auto or none", compression);
  }
  auto input = std::make_unique<Input>(std::move(bytes));
  if (compression == "auto") input = decompressed(std::move(input));
  if (input->peek(1).empty()) fail("{} is empty: it holds no bits to test", input->info.name);
  if (!format) format = detect_binary(*input);
  if (!format) return read_text(std::move(input), std::nullopt, options, want_values);

  switch (format->encoding) {
    case Encoding::kBytes:
      input->info.read_as += "packed bytes";
      return packed(std::move(input), options, want_values);
    case Encoding::kBitPerByte:
      return {.bits = digit_text(std::move(input), format->encoding, 1)};
    case Encoding::kRaw:
      input->info.read_as += format->big_endian ? "raw, big-endian" : "raw, little-endian";
      return typed(raw_values(std::move(input), {*format}), {.is_signed = format->is_signed},
                   options);
    case Encoding::kNpy:
      return read_npy(std::move(input), options);
    default:
      return read_text(std::move(input), format->encoding, options, want_values);
  }
}

std::unique_ptr<Source> to_bits(Reading reading, Options& options) {
  if (reading.bits) return std::move(reading.bits);
  if (reading.values->type.is_float && reading.values->info.supply != Supply::kGenerator &&
      !options.text("window")) {
    reading.values = floats_as_bits(std::move(reading.values));
  }
  const Window window =
      choose_window(*reading.values, options.text("window"), options.text("bit-order"));
  return apply_window(std::move(reading.values), window);
}

std::unique_ptr<ValueSource> to_values(Reading reading) {
  if (reading.values) return std::move(reading.values);
  fail("{} holds single bits, which have no positions or windows; use `bitassay run`",
       reading.bits->info.name);
}

}  // namespace bitassay::input
