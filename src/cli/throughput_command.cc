#include "cli/outputs.h"

namespace bitassay::cli {

ExitStatus throughput_command(const Arguments& arguments) {
  const Catalog catalog = catalog_from(arguments);
  const std::vector<SourceSpec> specs = sources_from(arguments, catalog);
  check_outputs(arguments, specs);
  Comparison timed;
  for (const SourceSpec& spec : specs)
    timed.throughputs.push_back(
        measure_throughput(spec, real_from(arguments, "seconds", 0.5), catalog));
  deliver(timed, arguments);
  return kPassed;
}

}  // namespace bitassay::cli
