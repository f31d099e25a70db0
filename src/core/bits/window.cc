#include "core/bits/window.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cmath>

#include "core/base/fail.h"
#include "core/base/text.h"
#include "core/bits/adapter.h"
#include "core/bits/batched_source.h"
#include "core/bits/floats.h"
#include "core/bits/range_bits.h"
#include "core/bits/steps.h"

namespace bitassay {
namespace {

// How many leading bits of a float the window reaches down to.
int depth(const Window& window, const ValueType& type) {
  return window.fixed ? window.width() : mantissa_bits(type.width) + 1 - window.low;
}

Window parse_window(const std::string& text, const ValueType& type) {
  const std::size_t colon = text.find(':');
  if (text == "paper" || text.starts_with("fixed:")) {
    if (!type.is_float)
      fail(
          "--window {} is for floats; for integers give HI:LO, and for raw floats --format f32 or "
          "f64",
          text);
    const int mantissa = mantissa_bits(type.width);
    if (text == "paper") {
      if (mantissa < 12)
        fail("16-bit floats are too short for --window paper; give HI:LO or fixed:N");
      return {mantissa - 5, mantissa - 12};
    }
    const std::uint64_t bits = parse_count(text.substr(colon + 1), "N in --window fixed:N");
    if (bits < 1 || bits > std::uint64_t(mantissa) + 1) {
      fail("--window is {}, but {}-bit floats allow N from 1 to {}", text, type.width,
           mantissa + 1);
    }
    return {int(bits) - 1, 0, true};
  }
  if (colon == std::string::npos) fail("--window is '{}'; give HI:LO, paper or fixed:N", text);
  const std::uint64_t high = parse_count(text.substr(0, colon), "HI in --window HI:LO");
  const std::uint64_t low = parse_count(text.substr(colon + 1), "LO in --window HI:LO");
  if (low > high || high >= std::uint64_t(type.width)) {
    fail("--window is {}, but the values have {} bits; give HI:LO with {} >= HI >= LO >= 0", text,
         type.width, type.width - 1);
  }
  return {int(high), int(low)};
}

std::string describe(const Window& window, const ValueType& type) {
  const std::string values =
      fmt::format("{}-bit {}", type.width, type.is_float ? "floats" : "integers");
  const char* order = window.lsb_first ? "least" : "most";
  if (type.width == 1) return "one bit a value";
  if (window.width() == type.width)
    return fmt::format("{}, {} significant bit first", values, order);
  const std::string part = window.fixed ? fmt::format("floor(value x 2^{})", window.width())
                                        : fmt::format("bits {}:{}", window.high, window.low);
  return fmt::format("{} of {} ({} of each value's {} bits tested), {} significant bit first", part,
                     values, window.width(), type.width, order);
}

class WindowBits final : public Adapter<BatchedSource, ValueSource> {
 public:
  WindowBits(std::unique_ptr<ValueSource> values, const Window& window, std::optional<Law> law)
      : Adapter(std::move(values)), window_(window), type_(inner().type) {
    law_ = std::move(law);
    describe_as(describe(window, type_));
    if (info.size) *info.size *= window.width();
    info.word_bits = window.width();
  }

 private:
  bool make_batch(BitWriter& writer) override {
    const std::span batch = std::span(batch_).first(inner().read(batch_));
    if (type_.is_float) check_finite(inner(), batch);
    if (type_.is_float && std::exchange(first_batch_, false)) {
      note_coarse_grid(batch);
      if (!window_.fixed) note_leading_bits(batch);
    }
    offer(batch, type_);
    const int width = window_.width();
    if (window_.fixed) {
      to_fixed_point(batch);
    } else if (width < type_.width) {
      const int low = window_.low;
      for (std::uint64_t& value : batch) value = value >> low & low_bits(width);
    }
    show({batch});
    if (window_.lsb_first) {
      reversed_.resize(batch.size());
      std::ranges::transform(batch, reversed_.begin(), [&](std::uint64_t value) {
        return reverse_bits(value) >> (64 - width);
      });
    }
    writer.put_all(window_.lsb_first ? std::span(reversed_) : batch, width);
    return !batch.empty();
  }

  void to_fixed_point(std::span<std::uint64_t> batch) const {
    const int bits = window_.width();
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const double value = float_value(batch[i], type_.width);
      if (value < 0 || value > 1) {
        fail(
            "{}: {} is outside [0, 1], which --window fixed:N needs; scale the values, or give "
            "--window HI:LO",
            inner().locate(i), value);
      }
      batch[i] = fixed_point(value, bits);
    }
  }

  // On a grid, small values end in zeros that the window takes for data. It is worth saying if
  // that happens to one value in 2^24 or more.
  void note_coarse_grid(std::span<const std::uint64_t> batch) {
    const int grid = find_grid(batch, type_.width);
    if (grid == 0 || grid >= depth(window_, type_) + (window_.fixed ? 0 : 24)) return;
    info.notes.push_back(fmt::format(
        "The values are multiples of 2^-{0}, a grid too coarse for this window: it takes in "
        "trailing zeros, which can fail a perfect source. --window fixed:{0} tests the grid's "
        "bits.",
        grid));
  }

  // A window on the IEEE 754 bits either includes the exponent, or cannot see how the values are
  // spread.
  void note_leading_bits(std::span<const std::uint64_t> batch) {
    std::vector<double> values;
    for (const std::uint64_t pattern : batch) values.push_back(float_value(pattern, type_.width));
    if (values.empty()) return;
    std::ranges::sort(values);
    const bool takes_fixed = values.front() >= 0 && values.back() <= 1 && trusted_bits(type_) >= 8;
    const char* advice = takes_fixed ? " --window fixed:8 tests the values themselves." : "";
    if (window_.high >= mantissa_bits(type_.width)) {
      info.notes.push_back(
          fmt::format("The window takes in the floats' sign or exponent (bits {}:{}), which can "
                      "fail a perfect source: uniform values do not have uniform exponents.{}",
                      type_.width - 1, mantissa_bits(type_.width), advice));
      return;
    }
    // By Kolmogorov's distribution, uniform values are this far from even in 3 samples of 10^8.
    const auto count = double(values.size());
    double distance = 0;
    for (std::size_t i = 0; i < values.size(); ++i)
      distance = std::max(distance, std::abs(values[i] - (double(i) + 0.5) / count));
    if (distance < 3 / std::sqrt(count)) return;
    info.notes.push_back(fmt::format(
        "The window hides how the values are spread: the first {} lie between {:.3g} and {:.3g}, "
        "and are not uniform on 0 to 1. A pass here does not show that the values are random.{}",
        with_commas(values.size()), values.front(), values.back(), advice));
  }

  Window window_;
  ValueType type_;
  bool first_batch_ = true;
  std::vector<std::uint64_t> batch_ = std::vector<std::uint64_t>(2048);
  std::vector<std::uint64_t> reversed_;
};

}  // namespace

// Rounding to decimals shifts a window's chances by about its step over the decimals' step, which
// ten bits to spare keep near 0.1%.
int trusted_bits(const ValueType& type) {
  return type.digits == 0 ? type.width : int(type.digits * std::log2(10)) - 10;
}

void demand_window(const ValueSource& floats, std::span<const std::uint64_t> first) {
  const std::string step = find_step(first, floats.type.width);
  fail(
      "{} holds floats, so say which of their bits to test: --window fixed:N (the value itself, "
      "in [0, 1)), --window paper (mantissa bits 5 to 12) or --window HI:LO (bits of the IEEE 754 "
      "pattern). `bitassay windows` shows which pass. Or give the distribution that they should "
      "follow, as with --distribution normal:0,1{}",
      floats.info.name,
      step.empty() ? ""
                   : fmt::format(". They lie on a grid, as a converter's readings do: --step {} "
                                 "turns them back into integers",
                                 step));
}

Window choose_window(ValueSource& values, const std::optional<std::string>& window,
                     const std::optional<std::string>& bit_order) {
  const ValueType& type = values.type;
  if (type.range != 0 && (window || bit_order)) {
    fail(
        "a range of {} values is no power of two, so they have no bit positions; leave out "
        "--window and --bit-order, or give --width",
        type.range);
  }
  if (!window && type.is_float &&
      (values.info.supply != Supply::kGenerator || values.default_window.empty())) {
    std::vector<std::uint64_t> first(values.info.supply == Supply::kFile ? 1 << 16 : 1 << 9);
    first.resize(values.read(first));
    demand_window(values, first);
  }
  const std::string text =
      window.value_or(type.is_float ? values.default_window : fmt::format("{}:0", type.width - 1));
  Window chosen = parse_window(boost::to_lower_copy(text), type);
  if (type.is_float && depth(chosen, type) > trusted_bits(type)) {
    fail(
        "{} is printed with too few digits for --window {}: {} significant digits support {} "
        "leading bits, and it needs {}. Print all digits (%.17g), choose a shallower window, or "
        "add --width 32 if these are 32-bit floats printed with 9",
        values.info.name, text, type.digits, std::max(trusted_bits(type), 0), depth(chosen, type));
  }
  const std::string order = boost::to_lower_copy(bit_order.value_or("msb"));
  if (order != "msb" && order != "lsb") fail("--bit-order is '{}'; give msb or lsb", order);
  chosen.lsb_first = order == "lsb";
  return chosen;
}

std::optional<Law> law_of(const Window& window) {
  if (!window.fixed) return std::nullopt;
  return Law{.last = low_bits(window.width())};
}

std::unique_ptr<Source> apply_window(std::unique_ptr<ValueSource> values, const Window& window,
                                     std::optional<Law> law) {
  if (values->type.range != 0) return range_bits(std::move(values), std::move(law));
  return std::make_unique<WindowBits>(std::move(values), window, std::move(law));
}

std::unique_ptr<Source> bits_of(std::unique_ptr<ValueSource> values, KeyValues options) {
  Options asked(std::move(options));
  const Window window = choose_window(*values, asked.text("window"), asked.text("bit-order"));
  asked.reject_unasked("bits_of()");
  return apply_window(std::move(values), window, law_of(window));
}

}  // namespace bitassay
