#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <set>

#include "bitassay/compare.h"
#include "bitassay/run.h"
#include "commands/compare/inspector.h"
#include "commands/compare/seeded_spec.h"
#include "core/base/fail.h"
#include "core/base/text.h"
#include "core/settings/seeds.h"
#include "core/stats/distributions.h"
#include "engine/catalog/lineage.h"

namespace bitassay {
namespace {

constexpr double kSecondsToTimeGroup = 0.1;

std::string seed_suffix(std::uint64_t seed) { return fmt::format(", seed {}", seed); }

// Its name ends in its seed, and has it nowhere else.
LazySource named_by_seed(LazySource source, std::uint64_t seed) {
  source.open = [open = std::move(source.open), seed] {
    std::unique_ptr<Source> opened = open();
    std::string& name = opened->info.name;
    const std::optional<SourceSpec>& spec = opened->info.spec;
    if (spec && spec->kind != "exec" && !spec->options.contains("name")) {
      const std::string option = fmt::format("seed={}", seed);
      if (name.ends_with(":" + option) || name.ends_with("," + option))
        name.resize(name.size() - option.size() - 1);
      for (const std::string before : {":", ","})
        boost::replace_first(name, before + option + ",", before);
    }
    name += seed_suffix(seed);
    return opened;
  };
  return source;
}

void check_seeds(std::span<const SeededSource> sources, std::span<const std::uint64_t> seeds) {
  const std::size_t seeded = std::ranges::count(sources, true, &SeededSource::takes_seed);
  if (seeded == 0) {
    fail(
        "none of these sources takes a seed; give a generator, or a command with {{seed}} in it, "
        "or leave out --seeds");
  }
  if (seeds.empty()) fail("--seeds is empty; give some, as 1:10");
  if (const std::size_t runs = seeded * seeds.size() + sources.size() - seeded;
      runs > kMaxSeededRuns) {
    fail("those sources and seeds make {} runs, and the most is {}; give fewer --seeds",
         with_commas(runs), with_commas(kMaxSeededRuns));
  }
  check_distinct(seeds);
}

// A slight defect may fail no one run beyond doubt, and yet too many of them. A perfect source's
// p-value is at or below the rate on at most that share of its seeds.
void count_passes(SeedGroup& group, const Comparison& comparison, const Lot& lot) {
  const double rate = lot.settings.false_alarm_rate;
  std::uint64_t low = 0;
  for (std::size_t i = group.first; i < group.first + group.runs(); ++i) {
    group.passes += std::size_t(comparison.results[i].verdict.passed);
    low += std::uint64_t(lot.members[i].p_value <= rate);
  }
  if (low > 0) group.p_value = std::exp(stats::log_binomial_tail(low, group.runs(), rate));
  group.fails_lot = lot.settings.rule != Rule::kNist &&
                    group.p_value <= lots::kSeedCountsShare * rate / double(lot.groups.size());
}

void name_groups(Lot& lot) {
  std::multiset<std::string> used;
  for (SeedGroup& group : lot.groups) {
    std::string name = lot.members[group.first].source.name;
    if (!group.seeds.empty()) name = name.substr(0, name.rfind(seed_suffix(group.seeds[0])));
    used.insert(name);
    group.name = used.count(name) > 1 ? fmt::format("{} ({})", name, used.count(name)) : name;
  }
}

}  // namespace

SeededSource seeded_source(SourceSpec spec, const Catalog& catalog) {
  const bool is_fixed = spec.kind == "file" || spec.kind == "exec" ||
                        (!spec.options.contains("seed") && ignores_seed(spec));
  if (is_fixed && !marks_seed(spec))
    return {[once = lazy_source(std::move(spec), catalog)](std::uint64_t) { return once; }, false};
  check_seed_is_open(spec);
  // One that cannot be repeated gives new bits in each run by itself.
  const auto kind = std::ranges::find(catalog.generators, spec.kind, &GeneratorKind::name);
  const bool has_option = kind == catalog.generators.end() || kind->repeatable;
  return {[general = std::move(spec), has_option, &catalog](std::uint64_t seed) {
    return lazy_source(has_option ? with_seed(general, seed) : general, catalog);
  }};
}

Comparison compare_seeds(const std::vector<SeededSource>& sources,
                         std::span<const std::uint64_t> seeds, const Settings& settings,
                         const Catalog& catalog, bool related) {
  check_settings(settings, catalog);
  check_seeds(sources, seeds);
  std::vector<LazySource> runs;
  std::vector<SeedGroup> groups;
  for (const SeededSource& source : sources) {
    groups.push_back({.name = "", .first = runs.size(), .seeds = {}});
    if (!source.takes_seed) {
      runs.push_back(source.with_seed(0));
      continue;
    }
    groups.back().seeds.assign(seeds.begin(), seeds.end());
    for (const std::uint64_t seed : seeds)
      runs.push_back(named_by_seed(source.with_seed(seed), seed));
  }
  lots::Inspector inspector(runs.size(), settings, catalog, related, std::move(groups));
  Comparison comparison = lots::inspect_each(runs, settings, catalog, inspector);
  Lot& lot = comparison.lot.value();
  name_groups(lot);
  for (SeedGroup& group : lot.groups) {
    count_passes(group, comparison, lot);
    const SourceInfo& first = comparison.results[group.first].source;
    if (first.supply != Supply::kGenerator || !first.spec) continue;
    comparison.throughputs.push_back(measure_throughput(*first.spec, kSecondsToTimeGroup, catalog));
    comparison.throughputs.back().source = group.name;
  }
  return comparison;
}

}  // namespace bitassay
