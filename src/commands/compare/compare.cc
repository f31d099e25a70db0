#include "bitassay/compare.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>
#include <numeric>

#include "bitassay/run.h"
#include "commands/compare/inspector.h"
#include "core/base/fail.h"
#include "core/base/text.h"
#include "engine/catalog/lineage.h"
#include "engine/in_turn.h"
#include "engine/machine.h"
#include "engine/selection.h"
#include "engine/sizes.h"

namespace bitassay {
namespace {

using Sources = std::vector<std::unique_ptr<Source>>;

constexpr double kTimedSeconds = 0.1;
// Sources up to this size get a thread each. Larger ones have enough work for all threads.
constexpr std::uint64_t kSmallSourceBits = 1 << 24;
constexpr std::uint64_t kMemoryForSmallSource = 64 << 20;

// A compressed file, or one of numbers, is counted through a second opening.
std::optional<std::uint64_t> bits_in(const SourceInfo& info, const Settings& settings,
                                     const Catalog& catalog) {
  if (info.size || info.supply != Supply::kFile || !info.spec) return info.size;
  const std::unique_ptr<Source> again = open_source(*info.spec, catalog);
  std::vector<std::uint8_t> buffer(1 << 16);
  std::uint64_t bits = 0;
  while (const std::uint64_t more = again->read(buffer)) {
    bits += more;
    if (settings.on_progress) settings.on_progress({bits, std::nullopt});
  }
  return bits;
}

// Sets the sizes that the user left open to those of the shortest source. A pipe's length shows
// only in its run, so the sequences stay open if it may be the shortest.
void settle_sizes(Sources& sources, Settings& settings, const Catalog& catalog) {
  std::optional<std::uint64_t> shortest;
  bool any_endless = false;
  for (const auto& source : sources) {
    source->info.size = bits_in(source->info, settings, catalog);
    if (const auto size = source->info.size) shortest = std::min(*size, shortest.value_or(*size));
    any_endless |= source->info.supply != Supply::kFile;
  }
  const auto chosen = engine::select_tests(settings, catalog);
  const bool has_sequences = chosen.front().is_tallied();
  const bool has_span =
      std::ranges::any_of(chosen, [](const auto& one) { return one.battery.takes_span; });
  const bool is_open = settings.sequences.value_or(kAllSequences) == kAllSequences;
  if (has_span && is_open && !settings.span && (has_sequences || !settings.bits)) {
    settings.span = std::clamp<std::uint64_t>(shortest.value_or(kDefaultSpan), 1, kDefaultSpan);
  }
  if (!shortest || !has_sequences) return;
  if (!settings.bits && (is_open || settings.sequences == 1))
    settings.bits = std::clamp<std::uint64_t>(*shortest, 1, kDefaultBits);
  const std::uint64_t bits = settings.bits.value_or(kDefaultBits);
  if (is_open && (settings.sequences || !any_endless || *shortest / bits < kDefaultSequences)) {
    settings.sequences.reset();
    settings.default_sequences = std::max<std::uint64_t>(1, *shortest / bits);
  }
}

// About how many a run will read, if that is known.
std::optional<std::uint64_t> bits_to_read(const SourceInfo& info, const Settings& settings,
                                          const Catalog& catalog) {
  if (info.supply != Supply::kGenerator) return info.size;
  std::uint64_t bits = 0;
  for (const engine::ChosenBattery& chosen : engine::select_tests(settings, catalog)) {
    bits = std::max(bits, chosen.battery.takes_span ? settings.span.value_or(kDefaultSpan)
                                                    : engine::usual_extent(settings, info).most);
  }
  return bits;
}

std::optional<std::uint64_t> sum_of(std::optional<std::uint64_t> a,
                                    std::optional<std::uint64_t> b) {
  return a && b ? std::optional(*a + *b) : std::nullopt;
}

// Gives each source a name of its own.
class Names {
 public:
  std::string for_source(const SourceInfo& info) {
    const int use = ++uses_[info.name];
    if (use > 1 && info.supply == Supply::kStream && info.spec && info.spec->kind == "file") {
      fail("{} is given twice, and can be read only once; save it to a file", info.name);
    }
    return use > 1 ? fmt::format("{} ({})", info.name, use) : info.name;
  }

 private:
  std::map<std::string, int> uses_;
};

Comparison compare_side_by_side(const std::vector<LazySource>& lazy, Settings settings,
                                const Catalog& catalog, lots::Inspector& inspector) {
  Sources sources;
  Names names;
  for (const LazySource& source : lazy) {
    SourceInfo& info = sources.emplace_back(source.open())->info;
    info.name = names.for_source(info);
  }
  settle_sizes(sources, settings, catalog);

  // What may turn out too short goes first: pipes, and then files from the shortest up.
  std::vector<std::size_t> order(sources.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) {
    const SourceInfo& info = sources[i]->info;
    return info.size.value_or(info.supply == Supply::kStream ? 0 : UINT64_MAX);
  });
  std::optional<std::uint64_t> bits_in_all = 0;
  for (const auto& source : sources)
    bits_in_all = sum_of(bits_in_all, bits_to_read(source->info, settings, catalog));
  inspector.expect(bits_in_all);
  for (const std::size_t i : order) {
    const auto sizes = inspector.inspect(i, *sources[i], settings);
    sources[i].reset();
    if (!sizes) continue;
    if (settings.sequences == kAllSequences) settings.sequences.reset();
    std::tie(settings.bits, settings.default_sequences) = *sizes;
  }
  Comparison comparison = inspector.conclude();
  for (Result& result : comparison.results) {
    add_control(result, settings, catalog);
    if (result.source.supply != Supply::kGenerator || !result.source.spec) continue;
    comparison.throughputs.push_back(
        measure_throughput(*result.source.spec, kTimedSeconds, catalog));
    comparison.throughputs.back().source = result.source.name;
  }
  return comparison;
}

}  // namespace

// Each source is tested as `run` would test it, so one short capture takes nothing from the rest.
Comparison lots::inspect_each(const std::vector<LazySource>& sources, const Settings& settings,
                              const Catalog& catalog, Inspector& inspector) {
  const int threads = engine::affordable_threads(settings.threads, kMemoryForSmallSource);
  std::vector<std::size_t> reusable;
  std::vector<std::size_t> live;
  for (std::size_t i = 0; i < sources.size(); ++i)
    (sources[i].is_reusable ? reusable : live).push_back(i);

  // Opening each once finds what cannot be opened or read, before any is tested.
  std::vector<SourceInfo> looks(sources.size());
  std::mutex mutex;
  engine::for_each_in_turn(reusable.size(), threads, [&](std::size_t turn) {
    const std::size_t i = reusable[turn];
    const SourceInfo info = sources[i].open()->info;
    looks[i] = {.name = info.name, .read_as = "", .size = bits_to_read(info, settings, catalog)};
    const std::scoped_lock lock(mutex);
    if (settings.on_progress) settings.on_progress({});
  });
  Names names;
  std::optional<std::uint64_t> bits_in_all = 0;
  for (const std::size_t i : reusable) looks[i].name = names.for_source(looks[i]);
  for (const SourceInfo& look : looks) bits_in_all = sum_of(bits_in_all, look.size);
  inspector.expect(bits_in_all);
  const auto inspect = [&](std::size_t i, const Settings& own) {
    const std::unique_ptr<Source> source = sources[i].open();
    source->info.name = sources[i].is_reusable ? looks[i].name : names.for_source(source->info);
    inspector.inspect(i, *source, own);
  };

  // What may turn out too short goes first: the shortest, and then those of unknown length.
  std::ranges::stable_sort(reusable, {},
                           [&](std::size_t i) { return looks[i].size.value_or(UINT64_MAX); });
  std::vector<std::size_t> first;
  std::vector<std::size_t> small;
  std::vector<std::size_t> large;
  for (const std::size_t i : reusable) {
    const std::optional<std::uint64_t> size = looks[i].size;
    const bool is_small = size <= kSmallSourceBits && settings.bits <= kDefaultBits;
    (i == reusable[0] || !size ? first : is_small ? small : large).push_back(i);
  }
  first.insert(first.end(), live.begin(), live.end());
  for (const std::size_t i : first) inspect(i, settings);
  Settings alone = settings;
  alone.threads = 1;
  engine::for_each_in_turn(small.size(), threads,
                           [&](std::size_t turn) { inspect(small[turn], alone); });
  for (const std::size_t i : large) inspect(i, settings);
  return inspector.conclude();
}

// A plugin's generator, or the caller's own, may keep its state outside the source.
LazySource lazy_source(SourceSpec spec, const Catalog& catalog) {
  // A file that is missing counts, so that it is refused early.
  const auto is_at_rest = [](const std::string& path) {
    std::error_code ignored;
    return path != "-" && !std::filesystem::is_other(path, ignored);
  };
  const bool is_reusable = spec.kind == "file" ? std::ranges::all_of(spec.paths, is_at_rest)
                                               : built_in_generator(spec.kind) != nullptr &&
                                                     (!base_of(spec) || is_repeatable(spec));
  return {[spec = std::move(spec), &catalog] { return open_source(spec, catalog); }, is_reusable};
}

Comparison compare(const std::vector<LazySource>& sources, Settings settings,
                   const Catalog& catalog, bool related) {
  check_settings(settings, catalog);
  if (sources.empty() || sources.size() > kMaxCompared) {
    fail("compare takes 1 to {} sources, not {}{}", with_commas(kMaxCompared),
         with_commas(sources.size()), sources.empty() ? "" : "; split them into several lots");
  }
  lots::Inspector inspector(sources.size(), settings, catalog, related);
  if (sources.size() > kMaxSideBySide)
    return lots::inspect_each(sources, settings, catalog, inspector);
  return compare_side_by_side(sources, std::move(settings), catalog, inspector);
}

Comparison compare(const std::vector<SourceSpec>& sources, Settings settings,
                   const Catalog& catalog, bool related) {
  std::vector<LazySource> lazy;
  for (const SourceSpec& spec : sources) lazy.push_back(lazy_source(spec, catalog));
  return compare(lazy, std::move(settings), catalog, related);
}

Comparison compare(Sources sources, Settings settings, const Catalog& catalog, bool related) {
  std::vector<LazySource> lazy;
  for (std::unique_ptr<Source>& source : sources)
    lazy.push_back({[&source] { return std::move(source); }});
  return compare(lazy, std::move(settings), catalog, related);
}

}  // namespace bitassay
