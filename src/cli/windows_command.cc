#include <boost/algorithm/string/predicate.hpp>

#include "base/fail.h"
#include "bitassay/output_file.h"
#include "bitassay/windows.h"
#include "cli/interpret.h"
#include "cli/terminal.h"

namespace bitassay::cli {

ExitStatus windows_command(const Arguments& arguments) {
  const Catalog catalog = catalog_from(arguments);
  const SourceSpec spec = source_from(arguments, catalog);
  Settings settings = settings_from(arguments);
  if (spec.options.contains("window") || spec.options.contains("bit-order")) {
    fail("windows searches all of each value's bits; leave out window= and bit-order=");
  }
  check_outputs_are_distinct(arguments, spec);
  for (const std::string& path : arguments.outputs) {
    if (!boost::iends_with(path, ".json")) fail("windows writes JSON; end '{}' in .json", path);
    OutputFile::check(path);
  }

  const WindowSurvey survey = [&] {
    ProgressBar bar;
    settings.on_progress = bar.callback();
    return survey_windows(*open_values(spec, catalog), settings, catalog);
  }();
  print(to_table(survey));
  for (const std::string& path : arguments.outputs) write_file(path, to_json(survey));
  return survey.widest ? kPassed : kFailed;
}

}  // namespace bitassay::cli
