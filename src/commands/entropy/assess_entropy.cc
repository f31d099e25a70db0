#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>

#include "bitassay/entropy.h"
#include "bitassay/run.h"
#include "commands/entropy/capture.h"
#include "core/base/fail.h"
#include "core/base/text.h"
#include "engine/machine.h"
#include "entropy/procedures.h"
#include "input/integers.h"
#include "input/raw_values.h"

namespace bitassay {
namespace {

using entropy::Track;

class Assessor {
 public:
  explicit Assessor(const EntropySettings& settings)
      : settings_(settings),
        has_non_iid_(settings.track != EntropySettings::Track::kIid),
        has_iid_(settings.track != EntropySettings::Track::kNonIid) {
    if (!settings.on_progress) return;
    watch_ = [this](std::string_view stage, double share) {
      const std::scoped_lock lock(mutex_);
      settings_.on_progress(stage, share);
    };
  }

  void check_room(const Capture& capture) const {
    const CaptureInfo& info = capture.info;
    const entropy::Subject subject = subject_of(info.width);
    if (has_iid_ && subject.conditioned && subject.bitstring_size(info.samples) > kMostSamples) {
      fail("{} has more than {} bits, which is the IID tests' limit; add --truncate",
           info.source.name, with_commas(kMostSamples));
    }
    engine::require_memory(entropy::memory_to_assess(info.samples, subject),
                           "assess fewer samples with --count, or add --truncate");
  }

  EntropyAssessment assess(const Capture* capture, const std::optional<Capture>& restarts) const {
    EntropyAssessment result{.settings = settings_,
                             .version = version(),
                             .time = engine::utc_now(),
                             .platform = engine::describe_platform()};
    result.settings.on_progress = nullptr;
    result.settings.restart.reset();  // The restart capture says what was read.
    std::optional<entropy::Samples> samples;
    if (capture != nullptr) {
      result.capture = capture->info;
      estimate(samples.emplace(capture->samples), result);
    }
    if (restarts) test_restarts(*restarts, result);
    if (const auto found = result.min_entropy(); found > 0 && samples && !settings_.conditioned)
      result.health = entropy::try_health_tests(*samples, *found, settings_.health_alpha);
    if (settings_.conditioner) apply_conditioner(result);
    return result;
  }

 private:
  [[nodiscard]] entropy::Subject subject_of(int width) const {
    return {width, settings_.conditioned, settings_.truncate};
  }
  [[nodiscard]] Track main_track() const { return has_non_iid_ ? Track::kNonIid : Track::kIid; }

  void estimate(const entropy::Samples& samples, EntropyAssessment& result) const {
    const CaptureInfo& info = *result.capture;
    const entropy::Subject subject = subject_of(info.width);
    result.notes = info.source.notes;
    if (samples.size() < kStandardSamples) {
      result.notes.push_back(fmt::format(
          "SP 800-90B asks for at least 1,000,000 samples, and there are only {}, so this estimate "
          "is rough and cannot be submitted.",
          with_commas(samples.size())));
    }
    if (has_non_iid_) result.non_iid = entropy::assess(samples, subject, Track::kNonIid, watch_);
    if (has_iid_) {
      result.iid = {entropy::assess(samples, subject, Track::kIid), test_iid(samples, result)};
    }
    result.perfect = entropy::perfect_score(samples.size(), subject, main_track());
    if (samples.size() >= 2 * kStandardSamples) result.drift = drift_of(samples.raw(), info.width);
    for (int width = 1; settings_.low_bits && width < info.width; ++width) {
      std::vector<std::uint8_t> low(samples.raw().begin(), samples.raw().end());
      for (std::uint8_t& sample : low) sample &= (1 << width) - 1;
      result.low_bits.push_back(estimate_part(low, 0, width));
      if (watch_) watch_("low bits", double(width) / info.width);
    }
    if (settings_.low_bits)
      result.low_bits.push_back(summary_of(*result.main_estimate(), 0, info.width));
  }

  // Conditioned data is a string of bits. NIST's tool tests its samples all the same.
  entropy::IidTests test_iid(const entropy::Samples& samples, EntropyAssessment& result) const {
    std::vector<std::uint8_t> bits;
    if (const int width = result.capture->width; settings_.conditioned) {
      bits.resize(subject_of(width).bitstring_size(samples.size()));
      for (std::size_t i = 0; i < bits.size(); ++i)
        bits[i] = samples.raw()[i / width] >> (width - 1 - i % width) & 1;
    }
    const entropy::Samples tested(settings_.conditioned ? bits : samples.raw());
    if (tested.values().size() == 1)
      fail("the first {} of {} are all the same; leave out --truncate",
           count_of(bits.size(), "bit"), result.capture->source.name);
    entropy::IidTests tests = entropy::test_iid(tested, settings_.shuffle_seed, watch_);
    const double pairs_in_a_cell = double(tested.size()) / 2 * std::pow(tests.lrs.p_collision, 2);
    if (tests.independence.df <= 0) {
      result.notes.emplace_back(
          "Some values are too rare for the chi-square test of independence. NIST's tool then "
          "passes it, as this does, but the standard does not.");
    } else if (!tested.is_binary() && pairs_in_a_cell < 5) {
      result.notes.emplace_back(
          "There are too few samples for so many values: the chi-square test of independence then "
          "has too few degrees of freedom, and often fails a perfect source.");
    }
    return tests;
  }

  static PartEstimate summary_of(const entropy::MinEntropy& found, std::uint64_t offset,
                                 int width) {
    const entropy::Estimates& least =
        found.h_original == found.h_assessed ? found.literal : found.bitstring;
    return {offset, width, found.h_assessed,
            std::string(entropy::kEstimators[*entropy::lowest(least)].key)};
  }

  [[nodiscard]] PartEstimate estimate_part(entropy::Bytes part, std::uint64_t offset,
                                           int width) const {
    return summary_of(entropy::assess(entropy::Samples(part), subject_of(width), main_track()),
                      offset, width);
  }

  // The last million overlaps the one before, unless they fit exactly.
  [[nodiscard]] std::vector<PartEstimate> drift_of(entropy::Bytes raw, int width) const {
    std::vector<PartEstimate> parts((raw.size() - 1) / kStandardSamples + 1);
    std::atomic<std::size_t> done = 0;
    tbb::parallel_for(std::size_t{0}, parts.size(), [&](std::size_t i) {
      const std::uint64_t offset = std::min(i * kStandardSamples, raw.size() - kStandardSamples);
      parts[i] = estimate_part(raw.subspan(offset, kStandardSamples), offset, width);
      if (watch_) watch_("each million", double(++done) / double(parts.size()));
    });
    return parts;
  }

  void test_restarts(const Capture& restarts, EntropyAssessment& result) const {
    result.restart_capture = restarts.info;
    std::ranges::copy(restarts.info.source.notes, std::back_inserter(result.notes));
    const double claim = settings_.claim.value_or(HUGE_VAL);
    const auto test = [&](Track track, double estimate) {
      return entropy::test_restart(restarts.samples, std::min(claim, estimate), track,
                                   settings_.shuffle_seed, watch_);
    };
    if (has_non_iid_)
      result.restart = test(Track::kNonIid, result.non_iid ? result.non_iid->h_assessed : claim);
    if (has_iid_ && (!result.iid || result.iid->tests.passed()))
      result.restart_iid = test(Track::kIid, result.iid ? result.iid->estimate.h_assessed : claim);
  }

  // What the conditioner leaves out is taken from the samples: its output's, or else its input's.
  void apply_conditioner(EntropyAssessment& result) const {
    entropy::Conditioner conditioner = *settings_.conditioner;
    const double found = result.min_entropy().value_or(0);
    if (result.capture && settings_.conditioned) {
      conditioner.h_prime = conditioner.h_prime.value_or(found / result.capture->width);
    } else if (!conditioner.h_in) {
      const std::uint64_t samples = conditioner.n_in / result.capture->width;
      conditioner.h_in = found * double(samples);
    }
    if (conditioner.h_in > 0) {
      result.conditioning = entropy::condition(conditioner);
    } else {
      result.notes.emplace_back(
          "The conditioner's input holds no entropy, so its output has none.");
    }
  }

  const EntropySettings& settings_;
  bool has_non_iid_;
  bool has_iid_;
  std::mutex mutex_;
  entropy::Watcher watch_;
};

void check_restart_settings(const EntropySettings& settings, std::size_t sources) {
  if (sources > 1) fail("restart data belongs to one source; assess them one at a time");
  if (sources == 0 && !settings.claim) {
    fail(
        "the restart test checks an estimate; give it with --claim H, or give the SOURCE to take "
        "it from");
  }
  if (settings.conditioned) fail("the restart test is for raw noise; leave out --conditioned");
}

std::optional<Capture> read_restarts(const EntropySettings& settings, const Catalog& catalog) {
  if (!settings.restart) return std::nullopt;
  return read_capture(*settings.restart, CaptureRole::kRestarts, settings, catalog);
}

}  // namespace

void check_settings(const EntropySettings& settings, std::size_t sources) {
  if (sources == 0 && !settings.restart && !settings.conditioner)
    fail("there is nothing to assess; give a SOURCE, --restart FILE or --conditioner");
  if (settings.claim && !(*settings.claim > 0 && *settings.claim <= 8))
    fail("--claim is {}; give the bits of entropy in one sample, above 0 and at most 8",
         *settings.claim);
  if (settings.claim && sources == 0 && !settings.restart)
    fail("--claim is about samples; give a SOURCE, or leave it out");
  if (settings.count && (*settings.count < kFewestSamples || *settings.count > kMostSamples))
    fail("--count is {}; give {} to {}", *settings.count, kFewestSamples,
         with_commas(kMostSamples));
  if (settings.health_alpha < 1 || settings.health_alpha > 64)
    fail(
        "--health-alpha is N in a false-alarm rate of 2^-N; give 1 to 64. The standard advises 20 "
        "to 40");
  if (settings.restart) check_restart_settings(settings, sources);
  if (!settings.conditioner) return;
  entropy::check_conditioner(*settings.conditioner);
  if (!settings.conditioner->h_in && (sources == 0 || settings.conditioned))
    fail("the conditioner needs h_in, the bits of entropy in its input, or a SOURCE of raw noise");
}

std::vector<EntropyAssessment> assess_captures(const std::vector<Capture>& captures,
                                               const std::optional<Capture>& restarts,
                                               const EntropySettings& settings) {
  if (restarts && captures.empty() && settings.claim > restarts->info.width) {
    fail("--claim is {}, but the samples of {} have {}; lower it", *settings.claim,
         restarts->info.source.name, count_of(restarts->info.width, "bit"));
  }
  Assessor assessor(settings);
  for (const Capture& capture : captures) assessor.check_room(capture);
  std::vector<EntropyAssessment> all;
  engine::with_threads(settings.threads, [&] {
    for (const Capture& capture : captures) all.push_back(assessor.assess(&capture, restarts));
    if (captures.empty()) all.push_back(assessor.assess(nullptr, restarts));
  });
  return all;
}

std::vector<EntropyAssessment> assess_entropy(const std::vector<SourceSpec>& sources,
                                              const EntropySettings& settings,
                                              const Catalog& catalog) {
  check_settings(settings, sources.size());
  std::vector<Capture> captures;
  for (const SourceSpec& spec : sources) {
    captures.push_back(read_capture(spec, CaptureRole::kSamples, settings, catalog));
    Assessor(settings).check_room(captures.back());  // Before the next is read, and held too.
  }
  return assess_captures(captures, read_restarts(settings, catalog), settings);
}

EntropyAssessment assess_entropy(std::span<const std::uint8_t> samples, int width,
                                 const EntropySettings& settings) {
  check_settings(settings, 1);
  const auto open = [&](Options& options, bool /*want_values*/) {
    auto values = input::raw_values(source_of_bytes(samples), {find_format("u8")});
    values->info.read_as = "one sample a byte";
    return input::Reading{.values = input::settle_integers(std::move(values), {}, options)};
  };
  KeyValues options{{"name", "the samples"}};
  if (width != 0) options["width"] = std::to_string(width);
  std::vector<Capture> captures;
  captures.push_back(read_capture(open, options, CaptureRole::kSamples, settings));
  return assess_captures(captures, read_restarts(settings, Catalog::built_in()), settings).front();
}

}  // namespace bitassay
