#include <algorithm>
#include "bitassay/run.h"
#include "cli/outputs.h"
#include "cli/terminal.h"

namespace bitassay::cli {

ExitStatus compare_command(const Arguments& arguments) {
  const Catalog catalog = catalog_from(arguments);
  const std::vector<SourceSpec> specs = sources_from(arguments, catalog);
  Settings settings = settings_from(arguments);
  check_settings(settings, catalog);
  check_outputs(arguments, specs);

  const Comparison comparison = [&] {
    std::vector<std::unique_ptr<Source>> sources;
    for (const SourceSpec& spec : specs) sources.push_back(open_source(spec, catalog));
    ProgressBar bar;
    settings.on_progress = bar.callback();
    return compare(std::move(sources), settings, catalog);
  }();
  deliver(comparison, arguments);
  return status_of(std::ranges::all_of(comparison.results,
                                       [](const Result& result) { return result.verdict.passed; }));
}

}  // namespace bitassay::cli
