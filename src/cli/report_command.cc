#include "cli/outputs.h"
#include "cli/request/combine.h"
#include "core/base/fail.h"
#include "core/settings/table.h"

namespace bitassay::cli {
namespace {

// A title may be changed. Any other note that was recorded with the run may not.
void add_notes(KeyValues& recorded, const KeyValues& added) {
  for (const auto& [key, value] : added) {
    if (key != kTitleNote && recorded.contains(key) && recorded.at(key) != value)
      fail("the result has the note {}={} already; give yours another key", key, recorded.at(key));
    recorded[key] = value;
  }
}

void add_notes(Contents& contents, const KeyValues& added) {
  if (auto* result = std::get_if<Result>(&contents)) {
    add_notes(result->settings.notes, added);
  } else if (auto* device = std::get_if<DeviceReport>(&contents)) {
    add_notes(device->run.settings.notes, added);
    *device = join(std::move(device->run), std::move(device->entropy));
  } else if (auto* comparison = std::get_if<Comparison>(&contents)) {
    if (comparison->lot) add_notes(comparison->lot->settings.notes, added);
    for (Result& one : comparison->results) add_notes(one.settings.notes, added);
  } else if (auto* study = std::get_if<StreamStudy>(&contents)) {
    add_notes(study->settings.notes, added);
  } else if (!added.empty()) {
    fail("--title and --note are for the report of a run or a comparison; leave them out");
  }
}

}  // namespace

ExitStatus report_command(const Arguments& arguments) {
  const std::vector<std::string>& paths = arguments.sources;
  const auto load = [&](std::size_t i) { return load_report(paths[i]); };
  Contents contents = paths.size() == 1 ? load(0) : combine(paths, load);
  add_notes(contents, settings_from(arguments).notes);
  check_outputs(arguments, {{.paths = paths}}, std::holds_alternative<Result>(contents));
  deliver(contents, arguments);
  return kPassed;
}

}  // namespace bitassay::cli
