#include <fmt/format.h>

#include <cmath>

#include "bitassay/windows.h"
#include "core/base/text.h"
#include "core/bits/floats.h"
#include "wording.h"

namespace bitassay {
namespace {

std::string trial_line(std::string_view name, const WindowTrial& trial) {
  const Verdict& verdict = trial.result.verdict;
  const bool explained = !verdict.passed && !verdict.findings.empty();
  return fmt::format(
      "{:<9}{:>9}{:>7}  {}{}\n", printable(name),
      std::isnan(trial.share_of_ones) ? "-" : fmt::format("{:.3f}%", 100 * trial.share_of_ones),
      fmt::format("{}/{}", verdict.score, verdict.of), verdict.passed ? "Pass" : "Fail",
      explained ? ": " + printable(verdict.findings[0].symptom) : "");
}

std::string section(std::string_view title, const std::vector<WindowTrial>& trials,
                    bool single_bits) {
  if (trials.empty()) return "";
  std::string text = fmt::format("\n{:<9}{:>9}{:>7}  Verdict\n", title, "Ones", "Score");
  for (const WindowTrial& trial : trials) {
    text += trial_line(single_bits ? std::to_string(trial.high) : trial.window, trial);
  }
  return text;
}

char part_of_float(int bit, int width) {
  if (bit == width - 1) return 's';
  return bit >= mantissa_bits(width) ? 'e' : 'm';
}

std::string draw_map(const WindowSurvey& survey) {
  std::string ruler;
  std::string parts;
  std::string results;
  std::string widest;
  for (const WindowTrial& position : survey.positions) {
    const int bit = position.high;
    if (ruler.size() <= results.size() && (bit % 8 == 7 || results.empty())) {
      ruler = fmt::format("{:<{}}{} ", ruler, results.size(), bit);
    }
    parts += part_of_float(bit, survey.type.width);
    results += position.result.verdict.passed ? '+' : '.';
    const bool inside = survey.widest && bit <= survey.confirmations.back().high &&
                        bit >= survey.confirmations.back().low;
    widest += inside ? '=' : ' ';
  }
  widest.erase(widest.find_last_not_of(' ') + 1);
  return fmt::format(
      "Bit      {}\n{}Passes   {}\n{}", ruler,
      survey.type.is_float ? "Part     " + parts + "  sign, exponent, mantissa\n" : "",
      results + "  + yes, . no", widest.empty() ? "" : "Widest   " + widest + "\n");
}

}  // namespace

std::string reports::windows_headline(const WindowSurvey& survey) {
  std::string text = "FAIL: no window passes";
  if (survey.widest) {
    const WindowTrial& best = survey.confirmations.back();
    text = fmt::format(
        "The widest window that passes is --window {} ({} of {} bits), confirmed on "
        "values held back",
        best.window, best.high - best.low + 1, survey.type.width);
  } else if (!survey.confirmations.empty()) {
    text = "FAIL: the widest windows that passed the search failed on the values held back";
  }
  return text;
}

std::string to_table(const WindowSurvey& survey) {
  std::string text = printable(reports::windows_headline(survey)) + "\n";
  for (const std::string& note : survey.notes) text += wrapped(printable(note), "  ");
  text += fmt::format(
      "\nSource   {}, {}-bit {}\nValues   the first {} searched, the next {} held back\n\n",
      printable(survey.source.name), survey.type.width,
      survey.type.is_float ? "floats" : "integers", with_commas(survey.values_searched),
      with_commas(survey.values_held_back));
  return text + draw_map(survey) + section("Bit", survey.positions, true) +
         section("Window", survey.candidates, false) +
         section("Held back", survey.confirmations, false);
}

}  // namespace bitassay
