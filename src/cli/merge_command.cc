#include "bitassay/history.h"
#include "bitassay/run.h"
#include "cli/outputs.h"
#include "core/base/fail.h"

namespace bitassay::cli {

ExitStatus merge_command(const Arguments& arguments) {
  std::vector<Result> runs;
  std::vector<Sweep> sweeps;
  for (const std::string& path : arguments.sources) {
    Contents contents = load_report(path);
    auto* run = std::get_if<Result>(&contents);
    auto* sweep = std::get_if<Sweep>(&contents);
    if (run != nullptr && run->shard) {
      runs.push_back(std::move(*run));
    } else if (sweep != nullptr && sweep->shard) {
      sweeps.push_back(std::move(*sweep));
    } else {
      fail("{} is not a shard; merge takes the results of run or sweep with --shard K/N", path);
    }
  }
  if (!runs.empty() && !sweeps.empty())
    fail("these are shards of both a run and a sweep; merge each kind separately");
  if (arguments.value("nist-folder") && !runs.empty() && !runs[0].settings.keep_p_values) {
    fail("NIST's files hold every p-value; run the shards with --p-values");
  }
  check_outputs(arguments, {{.paths = arguments.sources}}, !runs.empty());
  const std::string history = arguments.value("history").value_or("");

  if (!sweeps.empty()) {
    const Contents whole =
        merge(std::move(sweeps),
              {.patterns = {}, .settings = settings_from(arguments), .history = history},
              catalog_from(arguments));
    deliver(whole, arguments);
    return status_of(std::get<Sweep>(whole));
  }
  const Result whole = merge(std::move(runs));
  if (!history.empty()) History(history, History::Access::kWrite).store(whole);
  deliver(whole, arguments);
  return status_of(whole.verdict.passed);
}

}  // namespace bitassay::cli
