#include <fmt/format.h>

#include <algorithm>

#include "bitassay/run.h"
#include "core/base/fail.h"
#include "engine/catalog/lineage.h"

namespace bitassay {
namespace {

// The control tests a model's input, on a sixteenth as much data as the model. In the standard run
// that is 62 sequences, and the check of uniformity needs 55.
constexpr std::uint64_t kControlShare = 16;
constexpr std::uint64_t kLeastControlSequences = 10;
constexpr std::uint64_t kLeastControlSpan = 1 << 26;

// Empty for a source that is no model.
std::optional<SourceSpec> control_for(SourceSpec spec) {
  if ((!is_network(spec) && spec.kind != "rns") ||
      !spec.options.emplace("stage", is_network(spec) ? "control" : "base").second)
    return std::nullopt;
  // These are about the model's output. An RNS table keeps the type of its input.
  for (const char* option :
       {"width", "range", "as", "distribution", "labels", "weights", "draws", "step"}) {
    if (is_network(spec)) spec.options.erase(option);
  }
  spec.options["name"] = "its input";
  return spec;
}

// The model's window may not suit its input, as when one is of floats and the other of integers.
Result run_control(SourceSpec spec, const Settings& settings, const Catalog& catalog) {
  try {
    return run(*open_source(spec, catalog), settings, catalog);
  } catch (const Error&) {
    if (spec.options.erase("window") == 0) throw;
  }
  return run(*open_source(spec, catalog), settings, catalog);
}

std::uint64_t share_of(std::uint64_t size, std::uint64_t least) {
  return std::max(size / kControlShare, std::min(size, least));
}

}  // namespace

void add_control(Result& result, const Settings& given, const Catalog& catalog,
                 const std::optional<SourceSpec>& model) {
  const std::optional<SourceSpec>& spec = model ? model : result.source.spec;
  const std::optional<SourceSpec> control = spec ? control_for(*spec) : std::nullopt;
  if (!control || result.shard) return;
  if (!is_repeatable(*control, catalog)) {
    result.source.notes.emplace_back(
        "Its input cannot be read again, so there is no control. Test that input on its own.");
    return;
  }
  Settings settings = result.settings;
  settings.threads = given.threads;
  settings.on_progress = nullptr;
  if (given.on_progress)
    settings.on_progress = [&](const Progress& now) { given.on_progress({now.bits_done, {}}); };
  settings.save_bits.clear();
  settings.resume.clear();
  settings.continues = false;
  settings.seconds.reset();
  settings.notes.clear();
  settings.keep_p_values = false;
  if (!result.sequence_rows().empty()) {
    settings.bits = result.bits;
    settings.sequences = share_of(result.sequences, kLeastControlSequences);
  }
  if (result.span) settings.span = share_of(*result.span, kLeastControlSpan);
  try {
    result.control = std::make_shared<const Result>(run_control(*control, settings, catalog));
  } catch (const Error& error) {
    result.source.notes.push_back(fmt::format("There is no control: {}.", error.what()));
  }
}

}  // namespace bitassay
