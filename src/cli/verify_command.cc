#include <fmt/format.h>

#include "bitassay/audit.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "core/base/text.h"

namespace bitassay::cli {

ExitStatus verify_command(const Arguments& arguments) {
  const Catalog catalog = catalog_from(arguments);
  const Verification outcome = [&] {
    ProgressBar bar;
    VerifyOptions options{.threads = settings_from(arguments).threads,
                          .on_progress = bar.callback()};
    if (!arguments.sources.empty()) options.source = source_from(arguments, catalog);
    return verify(arguments.subject, options, catalog);
  }();

  const std::string name = printable(arguments.subject);
  if (outcome.differing == 0) {
    print(fmt::format("VERIFIED: a new run on {} agrees with {} in the hash and all {} figures\n",
                      printable(outcome.source), name, with_commas(outcome.compared)));
    for (const std::string& what : outcome.unchecked)
      print("  Not checked: " + printable(what) + ".\n");
    return kPassed;
  }
  std::string text =
      fmt::format("NOT VERIFIED: {} has {}\n", name, count_of(outcome.differing, "difference"));
  for (const std::string& difference : outcome.differences)
    text += "  - " + printable(difference) + "\n";
  if (outcome.differing > outcome.differences.size()) text += "  - and more\n";
  print(text);
  return kFailed;
}

}  // namespace bitassay::cli
