#include "input/reading.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>

#include "core/base/fail.h"
#include "input/detect.h"
#include "input/digit_text.h"
#include "input/integers.h"
#include "input/raw_values.h"
#include "input/sound.h"
#include "input/stated_law.h"
#include "input/text.h"
#include "input/unicode.h"
#include "input/unpack.h"
#include "input/whole_floats.h"

namespace bitassay::input {
namespace {

bool is_text(Encoding encoding) {
  return encoding != Encoding::kBytes && encoding != Encoding::kBitPerByte &&
         encoding != Encoding::kRaw && encoding != Encoding::kNpy;
}

Reading typed(std::unique_ptr<ValueSource> values, IntegerHints hints, Options& options) {
  if (const auto step = if_given(options, "step")) {
    values = grid_steps(std::move(values), *step);
    hints = {WidthRule::kUnknown, true};
  }
  if (!values->type.is_float && options.values().contains("distribution")) {
    fail("{} holds integers, and --distribution is for floats; give --range or --weights instead",
         values->info.name);
  }
  if (!values->type.is_float) values = settle_integers(std::move(values), hints, options);
  return {.values = std::move(values)};
}

// Without a window, binary floats can only be integers in disguise.
Reading read_raw(std::unique_ptr<Source> bytes, const RawLayout& layout, WidthRule rule,
                 Options& options, bool want_values) {
  auto values = raw_values(std::move(bytes), layout);
  values->type.row_length = layout.row_length;
  if (layout.format.is_float && !options.text("window") && !needs_floats(options) &&
      (!want_values || is_sized(options))) {
    return typed(whole_floats(std::move(values)), {WidthRule::kUnknown, true}, options);
  }
  return typed(std::move(values), {rule, layout.format.is_signed}, options);
}

// Packed bytes stay packed, unless an option asks for more than all their bits in order.
Reading packed(std::unique_ptr<Source> bytes, Options& options, bool want_values) {
  const bool reordered = !boost::iequals(options.text("bit-order").value_or("msb"), "msb");
  const bool narrowed = options.text("window") || is_sized(options);
  if (!want_values && !reordered && !narrowed) {
    bytes->info.read_as += ", most significant bit first";
    return {.bits = std::move(bytes)};
  }
  auto values = raw_values(std::move(bytes), {find_format("u8")});
  return narrowed ? typed(std::move(values), {}, options) : Reading{.values = std::move(values)};
}

Reading read_text(std::unique_ptr<Input> input, std::optional<Encoding> named, Options& options,
                  bool want_values) {
  const bool is_plain_file = input->info.size.has_value();
  Text text = open_text(std::move(input), named, options);
  if (text.values && has_labels(options)) return {.values = std::move(text.values)};
  if (text.values) return typed(std::move(text.values), text.hints, options);
  Reading reading = text.in_bytes ? packed(std::move(text.bits), options, want_values)
                                  : Reading{.bits = std::move(text.bits)};
  reading.cheap_to_check = is_plain_file;
  return reading;
}

Reading read_columns(std::unique_ptr<Input> input, RawLayout layout, WidthRule rule,
                     Options& options, bool want_values) {
  const std::string column = boost::to_lower_copy(options.text("column").value_or("all"));
  const std::size_t block = column == "all" ? layout.columns : 1;
  if (column == "all") {
    layout.row_length = std::exchange(layout.columns, 1);
  } else {
    layout.column = parse_count(column, "--column of an array") - 1;
    if (layout.column >= layout.columns || layout.columns > 1 << 24) {
      fail("{} has no column {}; its columns are 1 to {}", input->info.name, column,
           layout.columns);
    }
    input->info.read_as += ", column " + column;
  }
  Reading reading = read_raw(std::move(input), layout, rule, options, want_values);
  reading.values->type.block = block;
  return reading;
}

Reading read_sound(std::unique_ptr<Input> input, Options& options, bool want_values) {
  auto [samples, layout] = open_sound(std::move(input));
  if (layout.columns > 1 && !options.text("column")) {
    fail(
        "{} has {} channels; choose one, as with --column 1, or take them in turn with --column "
        "all",
        samples->info.name, layout.columns);
  }
  samples->info.read_as += "sound";
  return read_columns(std::move(samples), layout, WidthRule::kStated, options, want_values);
}

// What is inside any container, with text as UTF-8, and the format if the options name one.
std::pair<std::unique_ptr<Input>, std::optional<Format>> open_content(
    std::unique_ptr<ByteStream> bytes, Options& options) {
  const auto name = options.text("format");
  const std::optional<Format> format = name ? std::optional(find_format(*name)) : std::nullopt;
  const std::string compression = options.text("compression").value_or("auto");
  if (compression != "auto" && compression != "none") {
    fail("--compression is '{}'; give auto or none", compression);
  }
  auto input = std::make_unique<Input>(std::move(bytes));
  if (compression == "auto") input = unpacked(std::move(input));
  if (!format || is_text(format->encoding)) input = as_utf8(std::move(input));
  return {std::move(input), format};
}

}  // namespace

Reading read_array(std::unique_ptr<Input> input, RawLayout layout, Options& options,
                   bool want_values) {
  input->info.read_as += "a NumPy array";
  return read_columns(std::move(input), layout, WidthRule::kIfFilled, options, want_values);
}

Reading read_stream(std::unique_ptr<ByteStream> bytes, Options& options, bool want_values) {
  auto [input, format] = open_content(std::move(bytes), options);
  const bool is_named = format.has_value();
  if (input->peek(1).empty()) fail("{} is empty: it holds no bits to test", input->info.name);
  if (!format && is_sound(input->peek(12)))
    return read_sound(std::move(input), options, want_values);
  if (!format) format = detect_binary(*input);
  if (!format) return read_text(std::move(input), std::nullopt, options, want_values);

  switch (format->encoding) {
    case Encoding::kBytes:
      if (!is_named && !want_values && !is_sized(options) && !options.text("window"))
        check_for_narrow_samples(*input);
      input->info.read_as += "packed bytes";
      return packed(std::move(input), options, want_values);
    case Encoding::kBitPerByte:
      return {.bits = digit_text(std::move(input), {format->encoding})};
    case Encoding::kRaw:
      input->info.read_as += format->big_endian ? "raw, big-endian" : "raw, little-endian";
      return read_raw(std::move(input), {*format}, WidthRule::kDeclared, options, want_values);
    case Encoding::kNpy: {
      const RawLayout layout = read_npy_header(input);
      return read_array(std::move(input), layout, options, want_values);
    }
    default:
      return read_text(std::move(input), format->encoding, options, want_values);
  }
}

std::unique_ptr<ValueSource> numbers_in_text(std::unique_ptr<ByteStream> bytes, Options& options) {
  auto [input, format] = open_content(std::move(bytes), options);
  if (format ? !is_text(format->encoding) : is_sound(input->peek(12)) || detect_binary(*input))
    return nullptr;
  const auto named = format ? std::optional(format->encoding) : std::nullopt;
  return open_text(std::move(input), named, options).values;
}

std::unique_ptr<Source> to_bits(Reading reading, Options& options) {
  if (reading.bits) return std::move(reading.bits);
  return bits_as_stated(std::move(reading.values), options);
}

std::unique_ptr<ValueSource> to_values(Reading reading) {
  if (reading.values) return std::move(reading.values);
  fail("{} holds single bits, which have no positions or windows; use `bitassay run`",
       reading.bits->info.name);
}

}  // namespace bitassay::input
