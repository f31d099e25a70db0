#include "bitassay/sweep.h"

#include <fmt/ranges.h>
#include <oneapi/tbb/parallel_for_each.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <numeric>
#include <set>

#include "bitassay/run.h"
#include "commands/sweep/alarm.h"
#include "commands/sweep/distance.h"
#include "commands/sweep/examiner.h"
#include "commands/sweep/keys.h"
#include "commands/sweep/listing.h"
#include "commands/sweep/order.h"
#include "commands/sweep/row_packer.h"
#include "commands/sweep/sampler.h"
#include "commands/train/loss_log.h"
#include "core/base/fail.h"
#include "core/base/sha256.h"
#include "core/base/text.h"
#include "engine/catalog/lineage.h"
#include "engine/machine.h"
#include "engine/shards.h"

namespace bitassay {
namespace {

namespace fs = std::filesystem;
using history::Examined, history::Examiner, history::Place;

constexpr std::uint64_t kFreshSeeds = 3;
constexpr const char* kFreshSeedKey = " fresh-seed=";

std::unique_ptr<History> open_history(const std::string& path, const std::optional<Shard>& shard) {
  if (path.empty()) return nullptr;
  auto opened = std::make_unique<History>(path, History::Access::kWrite);
  opened->claim(shard);
  return opened;
}

std::vector<Place> places_among(const std::vector<Examined>& all) {
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const Examined& one : all) names.push_back(one.checkpoint.name);
  return history::places_of(names);
}

// What each file that matched on an earlier night, and has been deleted since, last held.
std::map<std::string, StoredRun> deleted_runs(const History& stored, const SweepSettings& settings,
                                              const std::string& key) {
  const history::Patterns patterns(settings.patterns);
  std::map<std::string, StoredRun> latest;
  for (const StoredRun& run : stored.list()) {
    std::error_code ignored;
    if (history::without_runtime(run.settings_key) == key && run.error.empty() &&
        !fs::exists(fs::symlink_status(run.name, ignored)) && patterns.match(run.name) &&
        (!latest.contains(run.name) || latest[run.name].seen < run.seen)) {
      latest[run.name] = run;
    }
  }
  return latest;
}

// The newest is always one that is there, so deleted ones after it are left out: a training may
// have started again.
void add_deleted(const std::map<std::string, StoredRun>& deleted, std::vector<Examined>& all) {
  const std::size_t present = all.size();
  for (const auto& [name, run] : deleted)
    all.push_back({{.name = name, .content = run.content, .deleted = true}, std::nullopt, run});
  const std::vector<Place> places = places_among(all);
  std::map<std::size_t, std::size_t> newest_rank;
  std::set<std::string> contents;  // A file that was only renamed is there already.
  std::vector<Examined> kept;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Place& place = places[i];
    std::size_t& newest = newest_rank[place.series];
    if (i < present) {
      newest = std::max(newest, place.rank);
      if (place.kind != Place::Kind::kBestCopy) contents.insert(all[i].checkpoint.content);
    } else if (place.rank >= newest || !contents.insert(all[i].checkpoint.content).second) {
      continue;
    }
    kept.push_back(std::move(all[i]));
  }
  all = std::move(kept);
}

void fill(Sweep& sweep, std::vector<Examined> all) {
  std::ranges::sort(all, history::naturally_before,
                    [](const Examined& one) -> const std::string& { return one.checkpoint.name; });
  const std::vector<Place> places = places_among(all);
  std::vector<std::size_t> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {},
                    [&](std::size_t i) { return std::tuple(places[i].series, places[i].rank, i); });
  sweep.results.reserve(all.size());
  for (const std::size_t i : order) {
    Examined& one = all[i];
    one.checkpoint.iteration = places[i].iteration;
    if (one.result) {
      one.checkpoint.result = sweep.results.size();
      sweep.results.push_back(std::move(*one.result));
    }
    sweep.checkpoints.push_back(std::move(one.checkpoint));
  }
}

// Reads those that are in the history, and packs the rows of a long sweep.
void load_all(std::vector<Examined>& all, const Examiner& examiner, unsigned threads) {
  history::RowPacker packer;
  engine::with_threads(threads, [&] {
    tbb::parallel_for_each(all, [&](Examined& one) {
      examiner.load(one);
      if (one.result && all.size() > kMaxUnpackedCheckpoints)
        packer.pack(*one.result, one.checkpoint);
    });
  });
}

// One that is not among the checkpoints: a stored run, or with an examiner a file.
Result outside_baseline(const std::string& name, const std::string& key, const Examiner* examiner,
                        const History* stored) {
  if (examiner != nullptr && examiner->can_read(name)) {
    Examined examined = examiner->examine(name);
    examiner->load(examined);
    if (examined.result) return *examined.result;
    fail("the baseline cannot be tested: {}",
         examined.checkpoint.unfinished ? "it is still being written" : examined.checkpoint.error);
  }
  std::optional<StoredRun> found;
  for (const StoredRun& run : stored != nullptr ? stored->list() : std::vector<StoredRun>{}) {
    if (history::without_runtime(run.settings_key) != key || !run.error.empty()) continue;
    if (fmt::to_string(run.id) == name && !found) found = run;
    if (history::find_checkpoint({&run.name, 1}, name) &&
        (!found || found->name != run.name || found->seen < run.seen))
      found = run;
  }
  if (!found)
    fail(
        "the baseline '{}' is not a checkpoint, a file or a stored run with these settings; give a "
        "checkpoint's name",
        name);
  return stored->result(*found);
}

void confirm_best(Sweep& sweep, const SweepSettings& given, History* stored,
                  const Catalog& catalog) {
  const Checkpoint& best = sweep.checkpoints[*sweep.best];
  const Result& result = sweep.results[*best.result];
  SweepSettings again = given;
  again.screen = false;
  if (!history::has_sampler(given)) {
    // A merged sweep knows how a model was fed only from its shards' results.
    if (!result.source.spec || !is_repeatable(*result.source.spec, catalog)) return;
    again.options = result.source.spec->options;
    again.settings = result.settings;
    again.settings.threads = given.settings.threads;
    again.settings.on_progress = given.settings.on_progress;
  }
  if (!again.options.contains("seed")) return;
  const std::uint64_t seed = parse_count(again.options["seed"], "seed");
  for (std::uint64_t i = 1; i <= kFreshSeeds; ++i) {
    const std::string fresh = again.options["seed"] = fmt::to_string(std::uint32_t(seed + i));
    const std::string key = sweep.settings_key + kFreshSeedKey + fresh;
    const Examiner examiner(again, key, stored, catalog);
    Examined examined{{.name = best.name, .content = best.content}};
    if (stored != nullptr && !history::has_sampler(given)) {
      examined.stored = stored->find_result(
          best.name, best.content, history::with_runtime(key, result.source.read_as), false);
    }
    if (!examined.stored && fs::exists(best.name)) examined = examiner.examine(best.name);
    examiner.load(examined);
    if (!examined.result || examined.checkpoint.content != best.content) {
      sweep.confirmations.clear();
      sweep.notes.push_back(fmt::format(
          "{} could not be run again here as it was, so it is not confirmed.", best.name));
      return;
    }
    if (examined.result->sha256 == result.sha256) return;  // The seed has no effect.
    examined.result->source.name = "seed " + fresh;
    sweep.confirmations.push_back(std::move(*examined.result));
  }
}

void read_losses(Sweep& sweep) {
  try {
    if (const auto log = history::find_loss_log(history::names_in(sweep)))
      sweep.losses = train::read_loss_log(*log);
  } catch (const Error& error) {
    sweep.notes.push_back(fmt::format("The loss is not plotted: {}.", error.what()));
  }
}

// All the models are fed alike, so the last one's control stands for all.
void run_control(Sweep& sweep, const SweepSettings& settings, const Catalog& catalog) {
  const auto model = std::ranges::find_last_if(sweep.checkpoints, [&](const Checkpoint& one) {
    if (!one.result || one.deleted) return false;
    const std::optional<SourceSpec>& spec = sweep.results[*one.result].source.spec;
    return settings.open ? settings.options.contains("input")
                         : spec && spec->options.contains("model");
  });
  if (model.empty()) return;
  Result result = sweep.whole_result(model.front());
  result.source.notes.clear();
  add_control(result, settings.settings, catalog,
              settings.open ? std::optional(input_alone(settings.options)) : std::nullopt);
  sweep.control = result.control;
  sweep.notes.append_range(result.source.notes);
}

void judge_against_baseline(Sweep& sweep) {
  if (const auto place = history::find_checkpoint(history::names_in(sweep), sweep.gate.baseline)) {
    const auto result = sweep.checkpoints[*place].result;
    if (!result)
      fail("the baseline {} has no result; mend it, or name another", sweep.gate.baseline);
    sweep.baseline = sweep.whole_result(sweep.checkpoints[*place]);
  }
  if (sweep.baseline) {
    sweep.notes.push_back(
        fmt::format("The baseline is {}, which {}.", sweep.baseline->source.name,
                    sweep.baseline->verdict.passed
                        ? "passes"
                        : "FAILS itself, so only what is worse than it is a regression"));
  }
  history::judge(sweep);
}

void conclude_sweep(Sweep& sweep, const SweepSettings& settings, History* stored,
                    const Catalog& catalog) {
  judge_against_baseline(sweep);
  run_control(sweep, settings, catalog);
  if (sweep.best) confirm_best(sweep, settings, stored, catalog);
  read_losses(sweep);
}

}  // namespace

Sweep sweep(const SweepSettings& given, const Catalog& catalog) {
  history::check_sampler(given);
  SweepSettings settings = given;
  if (settings.command.contains("{seed}")) {
    std::string& seed = settings.options.try_emplace("seed", "1").first->second;
    seed = fmt::to_string(parse_count(seed, "--seed"));
  }
  const std::optional<Shard> shard = settings.settings.shard;
  Settings each = settings.settings;
  each.shard.reset();
  check_settings(each, catalog);
  check_settings({.shard = shard}, catalog);
  const std::vector<std::string> names =
      history::without_weight_files(history::list_checkpoints(settings));
  Sweep sweep;
  sweep.settings_key = history::sweep_key(settings, catalog.plugins);
  const std::unique_ptr<History> stored = open_history(settings.history, shard);
  sweep.gate = settings.gate;
  sweep.shard = shard;
  sweep.listing = sha256_of(fmt::to_string(fmt::join(names, "\n")));
  const Examiner examiner(settings, sweep.settings_key, stored.get(), catalog);
  const std::string& baseline = settings.gate.baseline;
  if (!baseline.empty() && !history::find_checkpoint(names, baseline)) {
    sweep.baseline = outside_baseline(baseline, sweep.settings_key, &examiner, stored.get());
  }

  // Dealt in turn, so that a checkpoint stays with its shard as later ones come.
  std::vector<Examined> all;
  history::RowPacker packer;
  std::size_t tested = 0;
  for (std::size_t i = shard ? shard->index : 0; i < names.size(); i += shard ? shard->count : 1) {
    Examined& one = all.emplace_back(examiner.examine(names[i]));
    if (one.result && names.size() > kMaxUnpackedCheckpoints)
      packer.pack(*one.result, one.checkpoint);
    tested += std::size_t(one.result && !one.stored);
    if (settings.on_checkpoint) settings.on_checkpoint(i + 1, names.size(), tested);
  }
  if (stored && !shard) add_deleted(deleted_runs(*stored, settings, sweep.settings_key), all);
  load_all(all, examiner, each.threads);
  fill(sweep, std::move(all));

  if (shard) {
    sweep.passed = true;
    sweep.summary = fmt::format("Shard {}/{} is done; `bitassay merge` gives the verdict",
                                shard->index, shard->count);
  } else {
    conclude_sweep(sweep, settings, stored.get(), catalog);
  }
  return sweep;
}

Result run_into_history(Source& source, const std::string& path, const std::string& name,
                        const Settings& settings, const Catalog& catalog) {
  if (settings.shard) fail("a shard is not a whole run; give --history to `bitassay merge`");
  check_settings(settings, catalog);
  const std::unique_ptr<History> stored = open_history(path, std::nullopt);
  if (!stored) fail("--history is empty; name a history file, as runs.db");
  Result result = history::run_with_distance(source, settings, catalog);
  SourceInfo& info = result.source;
  if (!name.empty()) {
    info.name = name;
  } else if (info.spec && info.spec->options.contains("model")) {
    info.name = info.spec->options["model"];
  } else if (!info.spec || info.supply == Supply::kStream) {
    info.name = fmt::format("step {}", stored->list().size() + 1);
  }
  stored->store(result);
  return result;
}

Sweep sweep_history(const SweepSettings& settings) {
  History stored(settings.history, History::Access::kRead);
  const history::Patterns patterns(settings.patterns);
  std::vector<StoredRun> runs = stored.list();
  std::erase_if(runs, [&](const StoredRun& run) {
    return !run.error.empty() || run.settings_key.contains(kFreshSeedKey) ||
           (!settings.patterns.empty() && !patterns.match(run.name));
  });
  if (runs.empty()) fail("{0} holds no such result; see `bitassay history {0}`", settings.history);
  Sweep sweep;
  sweep.settings_key = history::without_runtime(runs.back().settings_key);
  sweep.gate = settings.gate;
  if (const std::size_t others = std::erase_if(runs, [&](const StoredRun& run) {
        return history::without_runtime(run.settings_key) != sweep.settings_key;
      })) {
    sweep.notes.push_back(
        fmt::format("Left out for their other settings or sizes: {}.", count_of(others, "run")));
  }
  std::ranges::stable_sort(runs, {}, &StoredRun::seen);
  std::map<std::string, StoredRun> latest;
  for (const StoredRun& run : runs) latest[run.name] = run;
  std::vector<Examined> all;
  for (const auto& [name, run] : latest)
    all.push_back({{.name = name, .content = run.content}, std::nullopt, run});
  load_all(all, Examiner(settings, sweep.settings_key, &stored, Catalog::built_in()),
           settings.settings.threads);
  fill(sweep, std::move(all));
  const std::string& baseline = sweep.gate.baseline;
  if (!baseline.empty() && !history::find_checkpoint(history::names_in(sweep), baseline))
    sweep.baseline = outside_baseline(baseline, sweep.settings_key, nullptr, &stored);
  judge_against_baseline(sweep);
  return sweep;
}

Sweep merge(std::vector<Sweep> shards, const SweepSettings& settings, const Catalog& catalog) {
  std::vector<Shard> places;
  for (const Sweep& shard : shards) {
    if (!shard.shard) fail("one of these is a whole sweep; merge takes results of --shard K/N");
    places.push_back(*shard.shard);
    const Sweep& first = shards.front();
    if (shard.listing != first.listing)
      fail("the shards saw different checkpoints; give each the same list of files");
    if (shard.settings_key != first.settings_key || shard.gate.baseline != first.gate.baseline ||
        shard.gate.any != first.gate.any) {
      fail(
          "the shards are of different sweeps: they differ in their settings; run them with one "
          "command line");
    }
  }
  engine::check_complete(places);
  const std::unique_ptr<History> stored = open_history(settings.history, std::nullopt);

  Sweep whole;
  whole.settings_key = shards[0].settings_key;
  whole.gate = shards[0].gate;
  whole.listing = shards[0].listing;
  whole.baseline = shards[0].baseline;
  const Examiner examiner(settings, whole.settings_key, stored.get(), catalog);
  std::vector<Examined> all;
  for (Sweep& shard : shards) {
    for (const Checkpoint& checkpoint : shard.checkpoints) {
      Examined& one = all.emplace_back(Examined{checkpoint});
      if (checkpoint.result) {
        one.result = shard.whole_result(checkpoint);
        one.checkpoint.packed_rows = nullptr;
        shard.results[*checkpoint.result] = {};
      }
      examiner.store(one);
    }
  }
  if (all.empty()) fail("the shards hold no checkpoint; run them again");
  fill(whole, std::move(all));
  conclude_sweep(whole, settings, stored.get(), catalog);
  return whole;
}

}  // namespace bitassay
