#include "commands/compare/inspector.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "bitassay/run.h"
#include "core/base/text.h"
#include "core/stats/gate.h"
#include "core/stats/marks.h"
#include "engine/machine.h"
#include "engine/selection.h"

namespace bitassay::lots {
namespace {

constexpr double kPairsShare = 0.1;
constexpr double kLowestRunRate = 1e-9;  // A run accepts none lower.
constexpr std::size_t kMostLotNotes = 12;

// To three digits, so that the rate in a report is the one that was used.
double rounded_down(double rate) {
  const double scale = std::pow(10, 2 - std::floor(std::log10(rate)));
  return std::floor(rate * scale * (1 + 1e-12)) / scale;
}

std::vector<std::string> notes_of(const Result& result) {
  std::vector<std::string> notes = result.source.notes;
  notes.insert(notes.end(), result.notes.begin(), result.notes.end());
  if (!result.sequence_rows().empty() && result.sequences < stats::kSequencesForUniformity) {
    notes.push_back(fmt::format("Fewer than {} sequences from a source reveal only gross defects.",
                                stats::kSequencesForUniformity));
  }
  std::vector<std::string> skipped;
  std::ranges::transform(result.skipped, std::back_inserter(skipped), &Skipped::test);
  if (!skipped.empty())
    notes.push_back(fmt::format("Some sources are too short for {}.", fmt::join(skipped, ", ")));
  return notes;
}

}  // namespace

Inspector::Inspector(std::size_t sources, const Settings& settings, const Catalog& catalog,
                     bool related, std::vector<SeedGroup> groups)
    : catalog_(catalog), on_progress_(settings.on_progress) {
  lot_.settings = settings;
  lot_.settings.on_progress = nullptr;
  lot_.related = related;
  lot_.groups = std::move(groups);
  lot_.members.resize(sources);
  lot_.version = version();
  lot_.time = engine::utc_now();
  lot_.platform = engine::describe_platform();
  lot_.plugins = catalog.plugins;
  if (sources > 1 && !related) pairs_.emplace(sources);

  int own_rules = 0;
  bool any_share = false;
  for (const engine::ChosenBattery& chosen : engine::select_tests(settings, catalog)) {
    own_rules += int(chosen.battery.decision == Decision::kOwnRule);
    any_share |= chosen.battery.decision == Decision::kSharedRate;
  }
  may_stop_early_ = own_rules > 0;
  const double rate = settings.false_alarm_rate;
  const bool has_seeds = !lot_.groups.empty();
  const double share = 1 - (pairs_ ? kPairsShare : 0) - (has_seeds ? kSeedCountsShare : 0);
  lot_.source_rate = sources == 1 ? rate : rounded_down(rate * share / double(sources));
  // Each run is given the rate at which its findings fail the lot, so that the two agree.
  // A seed's run keeps the whole rate, so that a count of passes does not depend on the other
  // sources.
  const double part = lot_.source_rate / std::max(1, own_rules + int(any_share));
  run_rate_ = settings.rule == Rule::kNist || has_seeds ? rate
              : own_rules == 0 ? std::max(part, kLowestRunRate)
                               : std::max(rounded_down(part), kLowestRunRate);
}

std::optional<std::pair<std::uint64_t, std::uint64_t>> Inspector::inspect(std::size_t place,
                                                                          Source& source,
                                                                          Settings settings) {
  settings.false_alarm_rate = run_rate_;
  std::uint64_t shown = 0;
  if (on_progress_) {
    settings.on_progress = [&](const Progress& own) {
      const std::scoped_lock lock(mutex_);
      progress_.bits_done += std::max(own.bits_done, shown) - shown;
      shown = std::max(own.bits_done, shown);
      on_progress_(progress_);
    };
  }
  std::optional<SketchingSource> sketching;
  if (pairs_) sketching.emplace(source, SketchSize(lot_.members.size()), may_stop_early_);
  Result result = run(sketching ? *sketching : source, settings, catalog_);
  std::optional<std::pair<std::uint64_t, std::uint64_t>> sizes;
  if (!result.sequence_rows().empty()) sizes = {result.bits, result.sequences};

  LotMember& member = lot_.members[place] = stats::member_of(result, lot_.source_rate);
  member.source.notes = {};
  member.source.parts = {};
  Sketch sketch;
  if (sketching)
    sketch = sketching->finish(std::ranges::max(member.batteries, {}, &BatteryOutcome::bits).bits);
  const std::scoped_lock lock(mutex_);
  if (pairs_) pairs_->add(place, std::move(sketch));
  keep(place, std::move(result));
  return sizes;
}

void Inspector::keep(std::size_t place, Result result) {
  lot_.approximate |= result.verdict.approximate;
  for (const std::string& note : notes_of(result)) {
    std::size_t& first = notes_.try_emplace(note, place).first->second;
    first = std::min(first, place);
  }
  const bool keeps_all = lot_.members.size() <= kMaxKeptResults || !lot_.groups.empty();
  if (!keeps_all && !lot_.members[place].fails_lot) return;
  results_.emplace(place, std::move(result));
  if (!keeps_all && results_.size() > kMaxKeptResults) results_.erase(std::prev(results_.end()));
}

Comparison Inspector::conclude() {
  if (pairs_) {
    engine::with_threads(lot_.settings.threads, [&] {
      pairs_->conclude(lot_, kPairsShare * lot_.settings.false_alarm_rate);
    });
  }
  std::multimap<std::size_t, std::string> in_order;
  for (const auto& [note, first] : notes_) in_order.emplace(first, note);
  for (const auto& [first, note] : in_order) {
    if (lot_.notes.size() < kMostLotNotes) lot_.notes.push_back(note);
  }
  if (notes_.size() > kMostLotNotes) {
    lot_.notes.push_back(fmt::format("There are {}, which a run of each source shows.",
                                     count_of(notes_.size() - kMostLotNotes, "more note")));
  }
  Comparison comparison;
  for (auto& [place, result] : results_) {
    lot_.members[place].result = comparison.results.size();
    comparison.results.push_back(std::move(result));
  }
  comparison.lot = std::move(lot_);
  return comparison;
}

}  // namespace bitassay::lots
