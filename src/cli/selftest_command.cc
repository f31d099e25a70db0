#include <fmt/format.h>

#include <algorithm>

#include "bitassay/audit.h"
#include "bitassay/run.h"
#include "cli/commands.h"
#include "cli/terminal.h"

namespace bitassay::cli {

ExitStatus selftest_command(const Arguments& /*arguments*/) {
  const SelfTest report = self_test();
  constexpr const char* kLine = "{:<36}{:<7}{:>9}{:>10}  {}\n";
  std::string text = fmt::format(
      "bitassay {} self-test, {}\n{}\nKnown answers are from NIST SP 800-22 rev. 1a, Appendix B, "
      "for 1,000,000 binary digits.\nThose marked 90B are from NIST's SP 800-90B tool, where pi/8 "
      "is pi as bytes and pi/4 is their low halves.\nThose marked GM/T are from GM/T 0005-2021, "
      "Appendix C.\n\n",
      version(), report.time, report.platform);
  text += fmt::format(kLine, "Check", "Input", "Expected", "Found", "Result");
  for (const SelfCheck& check : report.checks) {
    text += fmt::format(kLine, check.subject, check.input, check.expected, check.found,
                        check.passed ? "ok" : "WRONG");
  }
  const auto passed = std::size_t(std::ranges::count_if(report.checks, &SelfCheck::passed));
  const bool all_passed = passed == report.checks.size();
  print(text + fmt::format("\n{}: {} of {} checks agree\n", all_passed ? "PASS" : "FAIL", passed,
                           report.checks.size()));
  return all_passed ? kPassed : kFailed;
}

}  // namespace bitassay::cli
