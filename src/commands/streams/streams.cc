#include "bitassay/streams.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "bitassay/run.h"
#include "commands/streams/checks.h"
#include "core/base/fail.h"
#include "core/base/text.h"
#include "core/settings/seeds.h"
#include "core/settings/size.h"
#include "core/stats/gate.h"
#include "engine/catalog/privacy.h"
#include "engine/machine.h"
#include "engine/selection.h"

namespace bitassay {
namespace {

using streams::Lanes;

constexpr std::uint64_t kDefaultStreams = 1'000;
constexpr std::size_t kSeedsFlipped = 256;
constexpr double kChecks = 4;
constexpr double kLeastRateOfRun = 1e-9;
constexpr const char* kLanes =
    "lanes";  // The parameter that tells a battery how many are interleaved.

bool knows_lanes(const Battery& battery) {
  return std::ranges::contains(battery.parameters, kLanes, &Parameter::name);
}

void check_family(const StreamFamily& family, const StreamOptions& options) {
  if (family.seeds.size() < 2 || family.seeds.size() > kMaxStreams) {
    fail("--seeds has {}; give 2 to {}, as 1:1000", count_of(family.seeds.size(), "seed"),
         with_commas(kMaxStreams));
  }
  check_distinct(family.seeds);
  if (options.seed_bits > 64) fail("--seed-bits is {}; give at most 64", options.seed_bits);
  if (options.seed_bits > 0 && family.are_rows)
    fail("--seed-bits tries further seeds, and {} has only its rows; leave it out", family.name);
}

// The battery's run on the interleaved streams.
class InterleavedCheck {
 public:
  InterleavedCheck(Settings settings, const Catalog& catalog, double level)
      : settings_(std::move(settings)), catalog_(catalog), level_(level) {
    const auto usual = std::ranges::find_if(catalog.batteries, knows_lanes);
    if (settings_.tests.empty() && usual != catalog.batteries.end()) settings_.tests = {usual->id};
    Settings without_span = settings_;
    without_span.span.reset();
    for (const engine::ChosenBattery& chosen : engine::select_tests(without_span, catalog)) {
      has_span_ |= chosen.battery.takes_span;
      if (knows_lanes(chosen.battery)) parameters_.push_back(chosen.battery.id + "." + kLanes);
    }
    if (!has_span_) settings_.span.reset();
    check_settings(settings_, catalog);
    settings_.false_alarm_rate = std::max(level, kLeastRateOfRun);
  }

  [[nodiscard]] bool has_span() const { return has_span_; }

  // It goes last, since it reads on past what is held.
  StreamCheck run_on(Lanes& lanes, std::uint64_t span, StreamStudy& study) const {
    const int word_bits = lanes.info().word_bits;
    StreamCheck check{.id = "interleaved", .title = "Interleaved streams"};
    const std::unique_ptr<Source> source = lanes.interleaved();
    Settings settings = settings_;
    if (has_span_ && !settings.span)
      settings.span = std::min(span, source->info.size.value_or(kWholeSpan));
    for (const std::string& name : parameters_) settings.parameters.emplace(name, lanes.count());
    source->info.name += ", interleaved";
    try {
      study.results.push_back(run(*source, settings, catalog_));
    } catch (const Error& error) {
      // Too little for the battery may be enough for a failure.
      if (study.passed()) throw;
      check.remark = error.what();
      return check;
    }
    const Result& result = study.results.back();
    const LotMember outcome = stats::member_of(result, level_);
    const std::uint64_t bits = std::ranges::max(outcome.batteries, {}, &BatteryOutcome::bits).bits;
    check.remark = fmt::format("{} {}, taking {} of each in turn",
                               outcome.fails_lot ? "fails within" : "no failure up to",
                               describe_size(bits), word_bits == 0 ? "8 bytes" : "a word");
    check.passed = !outcome.fails_lot;
    check.p_value = outcome.p_value;
    study.approximate = result.verdict.approximate;
    if (!outcome.fails_lot) return check;
    check.findings.push_back({"interleaved",
                              {},
                              "when the streams are interleaved: " + outcome.finding,
                              outcome.p_value});
    explain_failure(lanes, study);
    return check;
  }

 private:
  // It has no say in the verdict.
  void explain_failure(Lanes& lanes, StreamStudy& study) const {
    Settings settings = settings_;
    if (has_span_) settings.span = kWholeSpan;
    settings.on_progress = [&](const Progress& progress) {
      if (settings_.on_progress) settings_.on_progress({progress.bits_done, progress.bits_in_all});
    };
    try {
      const LotMember alone =
          stats::member_of(run(*lanes.first_alone(), settings, catalog_), level_);
      const std::string whose = fmt::format("{} {}", lanes.noun(), lanes.seed(0));
      study.notes.push_back(
          alone.fails_lot
              ? fmt::format("The stream of {} fails alone too, so the generator "
                            "has a defect that no seeding mends: {}.",
                            whose, alone.finding)
              : fmt::format("The stream of {} passes when its first {} are tested alone.", whose,
                            describe_size(lanes.bits_each())));
    } catch (const Error&) {
      study.notes.emplace_back("One stream is too short to be tested alone.");
    }
  }

  Settings settings_;
  const Catalog& catalog_;
  double level_;
  bool has_span_ = false;
  std::vector<std::string> parameters_;
};

// The starts of the streams that --seed-bits adds, if it adds any.
std::optional<Lanes> flipped_seeds(StreamFamily family, std::uint64_t bits,
                                   const Settings& settings) {
  std::set<std::uint64_t> further;
  for (const std::uint64_t seed : family.seeds | std::views::take(kSeedsFlipped)) {
    for (std::uint64_t bit = 0; bit < bits; ++bit) further.insert(seed ^ std::uint64_t{1} << bit);
  }
  for (const std::uint64_t seed : family.seeds) further.erase(seed);
  if (further.empty()) return std::nullopt;
  family.seeds.assign(further.begin(), further.end());
  try {
    return Lanes(family, {.bits_each = 64 * streams::kFirstOutputs}, settings);
  } catch (const Error& error) {
    fail("--seed-bits {} tried {}", bits, error.what());
  }
}

void identify(StreamStudy& study, const StreamFamily& family, const Lanes& lanes,
              const Catalog& catalog) {
  const SourceInfo& first = lanes.info();
  study.source = {.name = family.name,
                  .read_as = first.read_as,
                  .supply = first.supply,
                  .spec = family.spec,
                  .word_bits = first.word_bits};
  if (auto& spec = study.source.spec) {
    spec->options = without_commands(spec->options);
    if (spec->kind == "exec" && !study.settings.show_command)
      spec->paths.at(0) = without_arguments(spec->paths.at(0));
  }
  study.files = lanes.files();
  study.seeds = family.seeds;
  study.has_row_numbers = family.has_row_numbers;
  study.bits_each = lanes.bits_each();
  study.sha256 = lanes.sha256();
  study.notes = first.notes;
  study.version = version();
  study.time = engine::utc_now();
  study.platform = engine::describe_platform();
  study.plugins = catalog.plugins;
}

}  // namespace

StreamStudy test_streams(StreamFamily family, const Settings& settings,
                         const StreamOptions& options, const Catalog& catalog) {
  if (family.seeds.empty())
    family.seeds =
        std::views::iota(std::uint64_t{1}, kDefaultStreams + 1) | std::ranges::to<std::vector>();
  check_family(family, options);
  StreamStudy study;
  study.settings = settings;
  study.settings.on_progress = nullptr;
  study.settings.should_stop = nullptr;
  study.seed_bits = options.seed_bits;
  const double level = study.check_rate = settings.false_alarm_rate / kChecks;
  const InterleavedCheck interleaved(settings, catalog, level);

  const bool is_timed = settings.seconds && family.seeds.size() <= family.most_open;
  const std::uint64_t span = settings.span.value_or(is_timed ? kWholeSpan : kDefaultStreamsSpan);
  const std::optional<Lanes> flipped = flipped_seeds(family, options.seed_bits, settings);
  Lanes lanes(family, {span, options.bits_each, interleaved.has_span()}, settings);
  identify(study, family, lanes, catalog);
  engine::with_threads(settings.threads, [&] {
    study.checks = {
        streams::check_pairs(lanes, level), streams::check_successive_seeds(lanes, level),
        streams::check_seeds_one_bit_apart(lanes, flipped ? &*flipped : nullptr, level)};
  });
  study.checks.push_back(interleaved.run_on(lanes, span, study));
  return study;
}

}  // namespace bitassay
