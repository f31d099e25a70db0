#include <map>
#include "bitassay/history.h"
#include "cli/outputs.h"
#include "cli/terminal.h"
#include "core/base/fail.h"
#include "core/base/text.h"
#include "formats/writers.h"
#include "wording.h"

namespace bitassay::cli {
namespace {

std::string list_runs(const std::vector<StoredRun>& runs) {
  reports::Table table{"",
                       {"Id", "Name", "Time", "SHA-256", "Settings", "Score", "Verdict", "p", ""}};
  std::map<std::string, std::size_t> numbers;
  std::string legend;
  for (const StoredRun& run : runs) {
    const auto [number, is_new] = numbers.try_emplace(run.settings_key, numbers.size() + 1);
    if (is_new)
      legend += fmt::format("\nSettings {}: {}", number->second, printable(run.settings_key));
    reports::Cells& cells = table.body.emplace_back(
        reports::Cells{fmt::to_string(run.id), run.name, run.time, run.content.substr(0, 12),
                       fmt::to_string(number->second)});
    if (run.error.empty()) {
      cells.insert(cells.end(),
                   {fmt::format("{}/{}", run.score, run.of), run.passed ? "PASS" : "FAIL",
                    reports::format_p(run.p_value), run.screened ? "screened" : ""});
    } else {
      cells.insert(cells.end(), {"", "ERROR", "", run.error});
    }
  }
  return reports::write_text(table) + legend + "\n";
}

ExitStatus sweep_stored_runs(const Arguments& arguments) {
  SweepSettings settings = sweep_settings_from(arguments);
  settings.patterns.erase(settings.patterns.begin());
  settings.history = arguments.subject;
  check_outputs(arguments, {{.paths = {arguments.subject}}});
  const Contents swept = sweep_history(settings);
  deliver(swept, arguments);
  return status_of(std::get<Sweep>(swept));
}

}  // namespace

ExitStatus history_command(const Arguments& arguments) {
  const std::vector<std::string>& words = arguments.sources;
  const std::string action = words.empty() ? "list" : words[0];
  const std::size_t named = words.empty() ? 0 : words.size() - 1;
  const bool writes = !arguments.outputs.empty() || !arguments.values.empty();
  const std::map<std::string, bool> is_complete{{"list", named == 0 && !writes},
                                                {"show", named == 1},
                                                {"export", writes},
                                                {"sweep", true},
                                                {"compare", named >= 2}};
  if (action == "list" && writes)
    fail("list only prints; to write a file use `history {} export -o FILE`", arguments.subject);
  if (!is_complete.contains(action) || !is_complete.at(action)) {
    fail(
        "after the history's file give list, show RUN, export [RUN...] -o FILE, compare RUN "
        "RUN..., or sweep [PATTERN...]");
  }
  if (action == "sweep") return sweep_stored_runs(arguments);
  if (arguments.value("baseline") || arguments.value("gate"))
    fail("--baseline and --gate are for `history {} sweep`; leave them out", arguments.subject);
  const History history(arguments.subject, History::Access::kRead);
  if (action == "list") {
    print(list_runs(history.list()));
    return kPassed;
  }
  check_outputs(arguments, {{.paths = {arguments.subject}}}, named == 1);
  Comparison stored;
  for (const std::string& word : std::span(words).subspan(1))
    stored.results.push_back(history.result(history.find(word)));
  for (const StoredRun& run : named == 0 ? history.list() : std::vector<StoredRun>{}) {
    if (run.error.empty()) stored.results.push_back(history.result(run));
  }
  if (stored.results.empty())
    fail("{} holds no result yet; add some with `bitassay sweep`", arguments.subject);
  deliver(named == 1 ? Contents(std::move(stored.results[0])) : Contents(std::move(stored)),
          arguments);
  return kPassed;
}

}  // namespace bitassay::cli
