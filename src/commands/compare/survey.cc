#include <algorithm>
#include <cmath>

#include "bitassay/run.h"
#include "bitassay/windows.h"
#include "core/base/fail.h"
#include "core/base/text.h"
#include "core/bits/floats.h"
#include "core/bits/memory_stream.h"
#include "core/bits/window.h"
#include "engine/machine.h"

namespace bitassay {
namespace {

constexpr std::uint64_t kSequencesPerPosition = 4;
constexpr std::uint64_t kFewestValues = 2'000;
constexpr std::uint64_t kMostValues = std::uint64_t{1} << 28;
constexpr std::size_t kMostConfirmations = 3;
constexpr std::size_t kBatch = 1 << 16;

using Values = std::span<const std::uint64_t>;

std::vector<std::uint64_t> load(ValueSource& source, const Settings& settings) {
  const std::uint64_t sequences = settings.sequences.value_or(kSequencesPerPosition);
  const std::uint64_t bits = settings.bits.value_or(kDefaultBits);
  const bool takes_all = sequences == kAllSequences;
  if (!takes_all && sequences * bits > kMostValues / 2) {
    fail("windows holds at most {} values, two for each of --sequences x --bits; lower one of them",
         with_commas(kMostValues));
  }
  const std::uint64_t wanted =
      takes_all ? kMostValues : std::max(2 * sequences * bits, kFewestValues);
  std::vector<std::uint64_t> values;
  const std::uint64_t room = std::min(wanted, source.info.size.value_or(wanted));
  engine::require_memory(8 * room, "lower --sequences or --bits");
  values.reserve(room);
  std::vector<std::uint64_t> buffer(kBatch);
  while (values.size() < wanted) {
    const auto asked =
        std::span(buffer).first(std::min<std::uint64_t>(kBatch, wanted - values.size()));
    const auto batch = asked.first(source.read(asked));
    if (source.type.is_float) check_finite(source, batch);
    values.insert(values.end(), batch.begin(), batch.end());
    if (batch.size() < asked.size()) break;
  }
  const std::uint64_t needed = settings.sequences && !takes_all
                                   ? wanted
                                   : std::max(2 * settings.bits.value_or(0), kFewestValues);
  if (values.size() < needed) {
    fail(
        "{} is too short: it holds {}, and the search and its confirmation need {}; give more, or "
        "lower --bits and --sequences",
        source.info.name, count_of(values.size(), "value"), with_commas(needed));
  }
  return values;
}

class Surveyor {
 public:
  Surveyor(WindowSurvey& survey, Values values, Settings settings, const Catalog& catalog)
      : survey_(survey),
        searched_(values.first(values.size() / 2)),
        held_back_(values.subspan(values.size() / 2)),
        settings_(std::move(settings)),
        catalog_(catalog),
        on_progress_(std::exchange(settings_.on_progress, nullptr)) {
    survey.values_searched = searched_.size();
    survey.values_held_back = held_back_.size();
    settings_.sequences.reset();
  }

  void try_positions() {
    const ValueType& type = survey_.type;
    const int lowest =
        type.is_float
            ? std::clamp(mantissa_bits(type.width) + 1 - trusted_bits(type), 0, type.width - 1)
            : 0;
    if (lowest > 0) {
      survey_.notes.push_back(fmt::format(
          "Bits below {} were left out: {} printed digits do not fix them.", lowest, type.digits));
    }
    for (int bit = type.width - 1; bit >= lowest; --bit)
      survey_.positions.push_back(search({bit, bit}));
  }

  // Only runs of passing positions can hold a passing window.
  void try_candidates() {
    const auto& positions = survey_.positions;
    const auto passed = [](const WindowTrial& trial) { return trial.result.verdict.passed; };
    for (auto top = positions.begin(); top != positions.end();) {
      const auto end = std::find_if_not(top, positions.end(), passed);
      if (end != top) widen_within(top->high, (end - 1)->low);
      top = std::find_if(end, positions.end(), passed);
    }
  }

  void confirm() {
    std::vector<const WindowTrial*> passing;
    for (const auto* trials : {&survey_.candidates, &survey_.positions}) {
      for (const WindowTrial& trial : *trials) {
        if (trial.result.verdict.passed) passing.push_back(&trial);
      }
    }
    std::ranges::stable_sort(passing, std::greater(),
                             [](auto* trial) { return trial->high - trial->low; });
    for (const WindowTrial* trial :
         std::span(passing).first(std::min(passing.size(), kMostConfirmations))) {
      survey_.confirmations.push_back(test({trial->high, trial->low}, held_back_, settings_));
      if (!survey_.confirmations.back().result.verdict.passed) continue;
      survey_.widest = trial->window;
      return;
    }
  }

  // The two windows that users of floats would otherwise choose, for comparison.
  void try_float_windows() {
    const ValueType& type = survey_.type;
    const int mantissa = mantissa_bits(type.width);
    if (mantissa >= 12 && trusted_bits(type) >= 13) {
      survey_.candidates.push_back(search({mantissa - 5, mantissa - 12}));
      survey_.candidates.back().window = "paper";
    }
    const bool in_unit_interval = std::ranges::all_of(searched_, [&](std::uint64_t pattern) {
      const double value = float_value(pattern, type.width);
      return value >= 0 && value <= 1;
    });
    const bool tries_fixed = in_unit_interval && trusted_bits(type) >= 8;
    if (tries_fixed) {
      survey_.candidates.push_back(search({7, 0, true}));
    } else {
      survey_.notes.emplace_back(in_unit_interval
                                     ? "fixed:8 was left out: too few digits are printed."
                                     : "fixed:8 was left out: some values are outside [0, 1].");
    }
    if (!survey_.widest) return;
    const bool values_fail = tries_fixed ? !survey_.candidates.back().result.verdict.passed
                                         : survey_.confirmations.back().high < mantissa - 1;
    if (values_fail) {
      survey_.notes.push_back(fmt::format(
          "Only low bits pass, while {}. Low bits are rounding noise, which passes for almost any "
          "computation: this does not show that the values are uniform or random.",
          tries_fixed ? "the values themselves (fixed:8) fail" : "the leading ones fail"));
    }
  }

 private:
  // Slides down from the top, and tries only windows wider than the best so far. After a pass the
  // stride doubles, so that a wide window takes few runs.
  void widen_within(int top, int bottom) {
    int stride = top - bottom + 1 - widest_;
    while (top - bottom + 1 > widest_) {
      stride = std::min(stride, top - bottom + 1 - widest_);
      survey_.candidates.push_back(search({top, top + 1 - widest_ - stride}));
      if (survey_.candidates.back().result.verdict.passed) {
        widest_ += stride;
        stride *= 2;
      } else if (stride > 1) {
        stride /= 2;
      } else {
        --top;
      }
    }
  }

  // The search shares the false-alarm rate among its runs, or a perfect source would lose bits to
  // it.
  WindowTrial search(const Window& window) {
    Settings shared = settings_;
    shared.false_alarm_rate = std::max(1e-9, shared.false_alarm_rate / (2 * survey_.type.width));
    return test(window, searched_, shared);
  }

  WindowTrial test(const Window& window, Values values, Settings settings) {
    auto stream = std::make_unique<MemoryValues>(values);
    stream->type = survey_.type;
    const std::string name = window.fixed ? fmt::format("fixed:{}", window.width())
                                          : fmt::format("{}:{}", window.high, window.low);
    stream->info.name = fmt::format("{}, window {}", survey_.source.name, name);
    if (on_progress_) {
      settings.on_progress = [&](const Progress& progress) {
        on_progress_({bits_done_ + progress.bits_done, std::nullopt});
      };
    }
    WindowTrial trial{name, window.high, window.low, 0,
                      run(*apply_window(std::move(stream), window), settings, catalog_)};
    bits_done_ += values.size() * window.width();
    const auto ones = std::ranges::find(trial.result.sums, "ones", &PooledSum::name);
    trial.share_of_ones =
        ones == trial.result.sums.end() ? NAN : double(ones->count) / double(ones->trials);
    return trial;
  }

  WindowSurvey& survey_;
  Values searched_;
  Values held_back_;
  Settings settings_;
  const Catalog& catalog_;
  std::function<void(const Progress&)> on_progress_;
  std::uint64_t bits_done_ = 0;
  int widest_ = 1;
};

}  // namespace

WindowSurvey survey_windows(ValueSource& source, const Settings& settings, const Catalog& catalog) {
  check_settings(settings, catalog);
  if (source.type.range != 0) {
    fail(
        "a range of {} values is not a power of two, so they have no bit positions to test; use "
        "`bitassay run`",
        source.type.range);
  }
  const std::vector<std::uint64_t> values = load(source, settings);
  WindowSurvey survey;
  survey.source = source.info;
  survey.type = source.type;
  survey.notes = source.info.notes;
  Surveyor surveyor(survey, values, settings, catalog);
  surveyor.try_positions();
  surveyor.try_candidates();
  surveyor.confirm();
  if (survey.type.is_float) surveyor.try_float_windows();
  return survey;
}

}  // namespace bitassay
