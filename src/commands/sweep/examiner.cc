#include "commands/sweep/examiner.h"

#include <boost/algorithm/string/predicate.hpp>
#include <filesystem>

#include "commands/sweep/distance.h"
#include "commands/sweep/keys.h"
#include "commands/sweep/listing.h"
#include "commands/sweep/sampler.h"
#include "commands/sweep/write_watch.h"
#include "core/base/fail.h"
#include "core/base/text.h"
#include "engine/catalog/lineage.h"
#include "learn/nn/onnx_runtime.h"

namespace bitassay::history {
namespace {

constexpr std::array<std::uint64_t, 2> kScreeningLooks{16, 64};
// Screening's share of the false-alarm rate. A run's verdict leaves a millionth of the rate
// unspent, so screening fits inside that and the full run's verdict need not change.
constexpr double kScreeningShare = 1e-9;

struct Fingerprint {
  std::vector<FileDigest> files;
  std::string runtime;  // Empty unless a model needs one.
};

Fingerprint fingerprint_of(const std::string& name, bool is_sampled) {
  if (std::error_code ignored; is_sampled || !boost::iends_with(name, ".onnx") ||
                               !std::filesystem::is_regular_file(name, ignored))
    return {digest_checkpoint(name), ""};
  const auto model = nn::load_any_onnx(name);
  if (const auto* own = std::get_if<nn::Model>(&model)) return {own->files, ""};
  const auto& foreign = std::get<nn::ForeignModel>(model);
  return {foreign.files, nn::runtime::name_for(foreign)};
}

}  // namespace

bool Examiner::can_read(const std::string& name) const {
  std::error_code ignored;
  return std::filesystem::is_regular_file(name, ignored) ||
         (has_sampler(settings_) && std::filesystem::is_directory(name, ignored));
}

std::unique_ptr<Source> Examiner::open(const std::string& name) const {
  SourceSpec spec{.paths = {name}, .options = settings_.options};
  if (settings_.open) {
    std::unique_ptr<Source> source = settings_.open(name, spec.options);
    source->info.name = name;
    source->info.spec.reset();
    return source;
  }
  spec.options["name"] = name;
  if (!settings_.command.empty()) {
    const auto seed = spec.options.extract("seed");
    spec.kind = "exec";
    spec.paths = {command_on(settings_.command, name, seed ? seed.mapped() : "")};
    return open_source(spec, catalog_);
  }
  for (const auto& [ending, kind] : {std::pair{".onnx", kOnnxKind}, {".rns", "rns"}}) {
    if (!boost::iends_with(name, ending)) continue;
    spec = {.kind = kind, .options = spec.options};
    spec.options["model"] = name;
  }
  return open_source(spec, catalog_);
}

void Examiner::test(Examined& examined) const {
  const std::string& name = examined.checkpoint.name;
  Settings settings = settings_.settings;
  settings.shard.reset();
  std::unique_ptr<Source> source = open(name);
  const SourceInfo info = source->info;
  std::uint64_t planned =
      settings.sequences.value_or(info.supply == Supply::kFile ? kAllSequences : kDefaultSequences);
  if (planned == kAllSequences)
    planned = info.size.value_or(0) / settings.bits.value_or(kDefaultBits);
  for (const std::uint64_t look : kScreeningLooks) {
    if (!settings_.screen || planned < 2 * look) break;
    Settings early = settings;
    early.sequences = look;
    std::optional<Result> result;
    try {
      result = run_with_distance(*source, early, catalog_);
    } catch (const Error&) {
      // A stream may be too short for a look, and long enough to be judged whole.
      if (info.supply != Supply::kStream) throw;
      planned = 0;
    }
    if (result && !result->verdict.passed &&
        result->verdict.p_value <= kScreeningShare * settings.false_alarm_rate) {
      result->source.notes.push_back(
          fmt::format("Screened: it had failed beyond doubt after {} of {}, and was stopped there.",
                      look, count_of(planned, "sequence")));
      examined.checkpoint.screened = true;
      examined.result = std::move(result);
      return;
    }
    source.reset();
    source = open(name);
  }
  examined.result = run_with_distance(*source, settings, catalog_);
}

Examined Examiner::examine(const std::string& name) const {
  const WriteWatch watch(name);
  const bool is_sampled = has_sampler(settings_);
  Examined examined{{.name = name}};
  Checkpoint& checkpoint = examined.checkpoint;
  const auto attempt = [&](const auto& work) {
    try {
      if (checkpoint.error.empty()) work();
    } catch (const Error& error) {
      const std::string message = error.what();
      checkpoint.error = message.contains(name) ? message : name + ": " + message;
    }
  };
  Fingerprint fingerprint;
  attempt([&] {
    fingerprint = fingerprint_of(name, is_sampled);
    checkpoint.content = content_key(fingerprint.files);
  });
  if (history_ != nullptr) {
    examined.stored = history_->find_result(
        name, checkpoint.content, with_runtime(key_, fingerprint.runtime), settings_.screen);
  }
  if (examined.stored && examined.stored->name == name) {
    history_->see_again(*examined.stored);
    return examined;
  }
  if (is_sampled) examined.stored.reset();  // A sampler may read the name, or files beside it.

  const bool settled = watch.settles();
  if (settled && examined.stored)
    load(examined);  // A copy or a renamed file gets a line of its own.
  if (settled && !examined.result) attempt([&] { test(examined); });
  if (!settled || !watch.is_untouched()) return {{.name = name, .unfinished = true}};
  if (is_sampled && examined.result) examined.result->files = fingerprint.files;
  store(examined);
  return examined;
}

void Examiner::store(const Examined& examined) const {
  const Checkpoint& checkpoint = examined.checkpoint;
  if (history_ == nullptr || checkpoint.unfinished) return;
  const Result* result = examined.result ? &*examined.result : nullptr;
  history_->store(
      {.name = checkpoint.name,
       .content = checkpoint.content,
       .settings_key = with_runtime(key_, result != nullptr ? result->source.read_as : ""),
       .screened = checkpoint.screened,
       .error = checkpoint.error},
      result);
}

void Examiner::load(Examined& examined) const {
  if (examined.result || !examined.stored) return;
  Result& result = examined.result.emplace(history_->result(*examined.stored));
  if (const std::string& name = examined.checkpoint.name; name != examined.stored->name) {
    // It is that of another file with this content.
    result.source.name = name;
    if (!result.files.empty()) result.files[0].path = name;
    if (auto& spec = result.source.spec)
      (spec->paths.empty() ? spec->options["model"] : spec->paths[0]) = spec->options["name"] =
          name;
  }
  for (const auto& [key, value] : settings_.settings.notes) result.settings.notes[key] = value;
  examined.checkpoint.screened = examined.stored->screened;
}

}  // namespace bitassay::history
