#include <algorithm>
#include <bit>

#include "bitassay/formats.h"
#include "commands/cut_bits.h"
#include "commands/generate/encode.h"
#include "core/base/fail.h"
#include "core/bits/window.h"
#include "core/bits/words.h"
#include "engine/catalog/open.h"

namespace bitassay {
namespace {

using Write = std::function<void(std::string_view)>;

constexpr std::uint64_t kEndless = ~std::uint64_t{0};
constexpr std::uint64_t kMostValues = std::uint64_t{1} << 56;
constexpr std::size_t kPieceValues = 8'192;

[[noreturn]] void fail_at_end() {
  fail("the source that feeds this generator has ended; ask for fewer --bits or a lower --count");
}

void write_bits(Source& source, std::uint64_t bits, Encoding encoding, const Write& write) {
  std::vector<std::uint8_t> buffer(512 * output::kPieceUnit);
  while (bits > 0) {
    const std::uint64_t piece = std::min<std::uint64_t>(bits, 8 * buffer.size());
    const auto bytes = std::span(buffer).first(divide_up(piece, 8));
    if (source.read(bytes) < piece) fail_at_end();
    bytes.back() &= high_bits(piece - 8 * (bytes.size() - 1)) >> 56;
    write(output::encode_bits(bytes, piece, encoding));
    if (bits != kEndless) bits -= piece;
  }
}

void write_values(ValueSource& source, std::uint64_t count, Format format, const Write& write) {
  if (format.encoding == Encoding::kNpy)
    format.width = int(std::bit_ceil(std::max(8U, unsigned(source.type.width))));
  const std::string header = output::encode_header(count, source.type, format);
  if (!header.empty() && count == kEndless) {
    fail("the {} format starts with its length; give --count or --bits", format.name);
  }
  write(header);
  std::vector<std::uint64_t> buffer(kPieceValues);
  while (count > 0) {
    const auto values = std::span(buffer).first(std::min<std::uint64_t>(count, buffer.size()));
    if (source.read(values) < values.size()) fail_at_end();
    for (std::uint64_t& value : values) value += source.type.first;
    write(output::encode_values(values, source.type, format));
    if (count != kEndless) count -= values.size();
  }
}

// A range's values are written as they are, or as bits, and neither amount gives the other.
bool prints_range(const ValueSource& values, const Format& format, const Amount& amount) {
  if (values.type.range == 0) return false;
  const bool as_values = format.encoding == Encoding::kInt || format.encoding == Encoding::kNpy;
  if ((as_values && amount.bits) || (format.encoding < Encoding::kInt && amount.values)) {
    fail("{} gives no fixed number of bits a value; with the {} format give {}", values.info.name,
         format.name, as_values ? "--count" : "--bits");
  }
  return as_values;
}

}  // namespace

void generate(SourceSpec generator, const Format& format, Amount amount, const Write& write,
              const Catalog& catalog) {
  if (amount.bits && amount.values) fail("give --bits or --count, not both");
  if (amount.bits.value_or(amount.values.value_or(1)) - 1 >= kMostValues) {
    fail("give --bits or --count from 1 to 2^56, or neither for no end");
  }
  const Encoding encoding = format.encoding;
  const bool wants_floats = encoding == Encoding::kFloat || format.is_float;
  Options options(generator.options);
  auto values = open_generator(generator, options, catalog);
  if (wants_floats && !values->type.is_float) {
    generator.options["as"] = format.width == 32 ? "f32" : "f64";
    options = Options(generator.options);
    values = open_generator(generator, options, catalog);
  }
  const bool keeps_floats = wants_floats || (encoding == Encoding::kNpy && values->type.is_float);
  // Whole floats need a window only to count bits by.
  if (keeps_floats && !amount.bits) values->default_window = "paper";
  const Window window = choose_window(*values, options.text("window"), options.text("bit-order"));
  options.reject_unasked(generator.kind);
  if (format.is_float && format.width != values->type.width) {
    fail("{} gives {}-bit floats; use --format f{}", values->info.name, values->type.width,
         values->type.width);
  }

  const bool keeps_range = prints_range(*values, format, amount);

  if (!keeps_floats && encoding < Encoding::kInt) {
    const std::uint64_t bits =
        amount.values ? *amount.values * window.width() : amount.bits.value_or(kEndless);
    write_bits(*apply_window(std::move(values), window), bits, encoding, write);
    return;
  }
  int width = window.width();
  if (!keeps_floats && !keeps_range) {
    if (encoding == Encoding::kRaw) width = format.width;
    if (encoding == Encoding::kDieharder) width = 32;  // All that dieharder reads of a value.
    // The bits are cut into integers again, so that any format holds the bits that a run would
    // test.
    values = std::make_unique<CutBits>(apply_window(std::move(values), window), width);
  }
  write_values(*values,
               amount.bits ? divide_up(*amount.bits, width) : amount.values.value_or(kEndless),
               format, write);
}

}  // namespace bitassay
