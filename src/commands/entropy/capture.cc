#include "commands/entropy/capture.h"

#include <algorithm>
#include <array>
#include <bit>
#include <boost/algorithm/string/replace.hpp>
#include <filesystem>

#include "commands/cut_bits.h"
#include "commands/entropy/sample_bytes.h"
#include "core/base/fail.h"
#include "core/base/sha256.h"
#include "core/base/text.h"
#include "core/bits/window.h"
#include "core/bits/words.h"
#include "engine/catalog/open.h"
#include "engine/catalog/privacy.h"
#include "entropy/samples.h"

namespace bitassay {
namespace {

constexpr int kWidestSample = 8;

struct SampleStream {
  std::unique_ptr<ValueSource> values;
  bool has_width = true;  // Otherwise it is that of the largest sample.
};

SampleStream cut(std::unique_ptr<Source> bits, const std::string& width) {
  const std::uint64_t size = parse_count(width, "--width");
  if (size < 1 || size > kWidestSample)
    fail("--width is {}, but SP 800-90B takes samples of 1 to 8 bits", size);
  bits->info.read_as +=
      fmt::format("{}cut into {}-bit samples", bits->info.read_as.empty() ? "" : ", ", size);
  return {std::make_unique<CutBits>(std::move(bits), int(size))};
}

// A format of plain bits has no values for --width to describe, so it says how they are packed.
bool is_packed(const KeyValues& options) {
  return options.contains("format") && options.contains("width") && !options.contains("window") &&
         find_format(options.at("format")).encoding < Encoding::kInt;
}

// `options` is left with those that were used, so that the caller can refuse the rest.
SampleStream open_samples(const OpenReading& open, Options& options, bool wants_low_bits) {
  KeyValues given = options.values();
  if (is_packed(given)) {
    const std::string width = given.extract("width").mapped();
    options = Options(given);
    return cut(input::to_bits(open(options, false), options), width);
  }
  const bool is_sized = given.contains("width") || given.contains("range");
  const auto window = options.text("window");
  if (!is_sized && !window) {
    // Without a window the readers want integers to fill their range, which noise need not do.
    given["window"] = "0:0";
    options = Options(given);
  }
  input::Reading reading = open(options, true);
  if (reading.bits) {
    if (!window) options.text("window");
    return cut(std::move(reading.bits), options.text("width").value_or("1"));
  }
  options.text("window");
  ValueSource& values = *reading.values;
  boost::replace_first(values.info.read_as, "packed bytes", "one sample a byte");
  const bool is_generator = values.info.supply == Supply::kGenerator && !wants_low_bits;
  const auto order = options.text("bit-order");
  if (!window && !values.type.is_float && !is_generator && !order)
    return {std::move(reading.values), is_sized || values.type.width < kWidestSample};

  const Window chosen = choose_window(values, window, order);
  auto bits = apply_window(std::move(reading.values), chosen);
  if (!is_generator || window) return {std::make_unique<CutBits>(std::move(bits), chosen.width())};
  // A generator's words are no samples, so its bits are cut as a file of them would be.
  const int width = std::min(chosen.width(), kWidestSample);
  return cut(std::move(bits), options.text("width").value_or(std::to_string(width)));
}

// To `run`, the same options mean one narrow value a byte.
void check_bytes_are_filled(const Capture& capture) {
  const auto width = std::size_t(capture.info.width);
  const BitVector packed = entropy::bitstring_of(capture.samples, int(width), 1 << 20);
  const BitView bits = packed.view();
  std::uint64_t used = 0;
  std::uint64_t words_with_ones = 0;
  for (std::uint64_t i = 0; i < bits.size() / 64; ++i) {
    used |= bits.word(i);
    words_with_ones += bits.word(i) != 0 ? 1 : 0;
  }
  if (width == 8 || words_with_ones < 8 || (used & ~(low_bits(width) * 0x0101010101010101)) != 0)
    return;
  fail("{0} does not look packed, as its bytes fit in {1}; give --format u8 if each is one sample",
       capture.info.source.name, count_of(width, "bit"));
}

[[noreturn]] void refuse_wide_samples(const std::string& finding) {
  fail(
      "{}, but SP 800-90B takes samples of up to 8 bits. Choose their bits, as with --window 7:0; "
      "compare the choices with --low-bits; or give the --range LO:HI of up to 256 values",
      finding);
}

// Reads up to `most`, and returns whether the stream ended.
bool read_samples(ValueSource& values, std::uint64_t most, const EntropySettings& settings,
                  Capture& capture) {
  std::vector<std::uint8_t>& samples = capture.samples;
  samples.reserve(std::min(most, values.info.size.value_or(kStandardSamples)));
  std::vector<std::uint64_t> batch(1 << 13);
  while (samples.size() < most) {
    const std::size_t wanted = std::min(batch.size(), most - samples.size());
    const auto fresh = std::span(batch).first(values.read({batch.data(), wanted}));
    std::uint64_t used = 0;
    for (const std::uint64_t value : fresh) used |= value;
    if (used >> kWidestSample != 0 && !settings.low_bits)
      refuse_wide_samples(values.info.name + " has values outside 0 to 255");
    capture.info.width = std::max(capture.info.width, int(std::bit_width(used)));
    samples.insert(samples.end(), fresh.begin(), fresh.end());
    if (fresh.size() < wanted) return true;
    if (settings.on_progress)
      settings.on_progress("reading", double(samples.size()) / double(most));
  }
  return false;
}

[[noreturn]] void refuse_too_many(const std::string& name) {
  fail("{} has more than {} samples, which is the limit; assess its start, as with --count 1e7",
       name, with_commas(kMostSamples));
}

// Without --count, that is all that the source has, unless it has no end.
void read_enough(ValueSource& values, std::optional<std::uint64_t> count,
                 const EntropySettings& settings, Capture& capture) {
  const SourceInfo& info = values.info;
  if (!count && info.size > kMostSamples) refuse_too_many(info.name);
  if (!count && info.supply == Supply::kGenerator) count = kStandardSamples;
  const bool ended = read_samples(values, count.value_or(kMostSamples + 1), settings, capture);
  if (count || ended) return;
  if (info.supply == Supply::kFile) refuse_too_many(info.name);
  capture.samples = {capture.samples.begin(), capture.samples.begin() + kStandardSamples};
  values.info.notes.emplace_back(
      "The stream did not end, so its first 1,000,000 samples were assessed; --count chooses how "
      "many.");
}

void check_amount(const CaptureInfo& info, CaptureRole role, const EntropySettings& settings) {
  const std::string& name = info.source.name;
  const std::string held = count_of(info.samples, "sample");
  if (role == CaptureRole::kRestarts && info.samples != kStandardSamples) {
    fail(
        "{} has {}, but restart data is exactly 1,000,000: the first 1,000 samples after each of "
        "1,000 restarts, one restart after another",
        name, info.samples > kStandardSamples ? "more samples" : held);
  }
  if (role == CaptureRole::kSamples && info.samples < settings.count.value_or(0))
    fail("{} has only {}; lower --count, or leave it out", name, held);
  if (info.samples < kFewestSamples) {
    fail("{} has too few samples: {}. The estimators need {}, and SP 800-90B asks for 1,000,000",
         name, info.samples, kFewestSamples);
  }
  if (info.values == 1) {
    fail(
        "{} has one value only in its {}, so it has no entropy to assess; check the source, and "
        "any --window or --column",
        name, held);
  }
}

}  // namespace

Capture read_capture(const OpenReading& open, const KeyValues& options, CaptureRole role,
                     const EntropySettings& settings) {
  Options asked(options);
  const auto [values, has_width] = open_samples(open, asked, settings.low_bits);
  if (values->type.width <= kWidestSample)
    boost::replace_first(values->info.read_as, "raw, little-endian", "one sample a byte");
  finish_opening(values->info, asked);
  if (has_width && values->type.width > kWidestSample && !settings.low_bits)
    refuse_wide_samples(
        fmt::format("{} has {}-bit samples", values->info.name, values->type.width));

  Capture capture;
  const bool is_endless = values->info.supply == Supply::kGenerator;
  read_enough(
      *values,
      role == CaptureRole::kRestarts ? kStandardSamples + (is_endless ? 0 : 1) : settings.count,
      settings, capture);
  CaptureInfo& info = capture.info;
  info.source = values->info;
  if (has_width) info.width = values->type.width;
  if (info.width > kWidestSample) {
    info.width = kWidestSample;
    info.source.notes.emplace_back(
        "The samples are wider than 8 bits, so the answer is for their lowest 8.");
  }
  info.files = values->files();
  info.samples = capture.samples.size();
  std::array<bool, 256> seen{};
  for (const std::uint8_t sample : capture.samples) seen[sample] = true;
  info.values = int(std::ranges::count(seen, true));
  if (is_packed(options) && find_format(options.at("format")).encoding == Encoding::kBytes)
    check_bytes_are_filled(capture);
  check_amount(info, role, settings);
  Sha256 hash;
  hash.add(capture.samples);
  info.sha256 = hash.finish();
  return capture;
}

Capture read_capture(const SourceSpec& spec, CaptureRole role, const EntropySettings& settings,
                     const Catalog& catalog) {
  const bool is_file = spec.kind == "file";
  if (is_file && spec.paths.size() != 1) fail("give one file for each source of samples");
  SourceSpec recorded = spec;
  const auto open = [&](Options& options, bool want_values) -> input::Reading {
    if (is_file || spec.kind == "exec") {
      auto bytes = is_file ? input::open_path(spec.paths[0], input::Hashing::kOn)
                           : input::open_command(spec.paths.at(0));
      if (!is_file) bytes->info.name = "exec:" + without_arguments(spec.paths[0]);
      return read_sample_stream(std::move(bytes), options, want_values);
    }
    // Its name lists the options, so it is opened with those that were given.
    Options own(spec.options);
    auto values = open_generator(spec, own, catalog);
    recorded.options = own.values();
    options = std::move(own);
    return {.values = std::move(values)};
  };
  EntropySettings bounded = settings;
  if (std::error_code ignored;
      is_file && std::filesystem::is_character_file(spec.paths[0], ignored))
    bounded.count = settings.count.value_or(kStandardSamples);
  Capture capture = read_capture(open, spec.options, role, bounded);
  CaptureInfo& info = capture.info;
  if (is_file && info.source.supply == Supply::kFile && info.files.empty())
    info.files = {input::digest_file(spec.paths[0])};
  if (spec.kind == "exec") {
    if (!settings.show_command) recorded.paths = {without_arguments(spec.paths[0])};
    if (!spec.options.contains("name")) info.source.name = "exec:" + recorded.paths[0];
  }
  info.source.spec = std::move(recorded);
  return capture;
}

}  // namespace bitassay
