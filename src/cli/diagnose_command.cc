#include <algorithm>
#include <utility>

#include "cli/outputs.h"

namespace bitassay::cli {

ExitStatus diagnose_command(const Arguments& arguments) {
  const Catalog catalog = catalog_from(arguments);
  const std::vector<SourceSpec> specs = sources_from(arguments, catalog);
  const DiagnoseSettings settings = diagnose_settings_from(arguments);
  check_outputs(arguments, specs);

  std::vector<std::unique_ptr<Source>> sources;
  for (const SourceSpec& spec : specs) sources.push_back(open_source(spec, catalog));
  std::vector<Diagnosis> diagnoses;
  for (auto& source : sources)
    diagnoses.push_back(diagnose(*std::exchange(source, nullptr), settings, catalog));
  deliver(diagnoses, arguments);
  return status_of(std::ranges::all_of(diagnoses, &Diagnosis::passed));
}

}  // namespace bitassay::cli
