#include <cstdio>

#include "bitassay/error.h"
#include "bitassay/report.h"
#include "bitassay/run.h"
#include "cli/interpret.h"
#include "cli/terminal.h"

namespace bitassay::cli {

ExitStatus run_command(const Arguments& arguments) {
  const Catalog catalog = catalog_from(arguments);
  const SourceSpec spec = source_from(arguments, catalog);
  Settings settings = settings_from(arguments);
  check_settings(settings, catalog);
  check_outputs_are_distinct(arguments, spec);
  for (const std::string& path : arguments.outputs) check_report_path(path);

  const Result result = [&] {
    const std::unique_ptr<Source> source = open_source(spec, catalog);
    ProgressBar bar;
    settings.on_progress = bar.callback();
    return run(*source, settings, catalog);
  }();
  for (const std::string& note : result.notes) std::fprintf(stderr, "Note: %s\n", note.c_str());

  // One output that cannot be written must not cost the others.
  std::exception_ptr failure;
  const auto attempt = [&](const auto& write) {
    try {
      write();
    } catch (const Error&) {
      failure = std::current_exception();
    }
  };
  attempt([&] { print(to_table(result, arguments.all_rows)); });
  for (const std::string& path : arguments.outputs) attempt([&] { save(result, path); });
  if (failure) std::rethrow_exception(failure);
  return result.verdict.passed ? kPassed : kFailed;
}

}  // namespace bitassay::cli
