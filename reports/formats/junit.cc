#include <fmt/format.h>

#include <algorithm>

#include "formats/writers.h"

namespace bitassay::reports {
namespace {

std::string junit_counts(std::span<const Case> cases) {
  const auto count = [&](Case::State state) {
    return std::ranges::count(cases, state, &Case::state);
  };
  return fmt::format(R"(tests="{}" failures="{}" errors="{}" skipped="{}")", cases.size(),
                     count(Case::State::kFailed), count(Case::State::kError),
                     count(Case::State::kSkipped));
}

std::string junit_case(const Case& one, const std::string& suite) {
  constexpr std::array kTags{"", "failure", "error", "skipped"};
  const std::string message = escape_markup(one.message);
  const std::string body =
      one.state == Case::State::kPassed
          ? fmt::format("<system-out>{}</system-out>", message)
          : fmt::format(R"(<{0} message="{1}">{1}</{0}>)", kTags[int(one.state)], message);
  return fmt::format(R"(    <testcase classname="{}" name="{}">{}</testcase>)"
                     "\n",
                     suite, escape_markup(one.name), body);
}

}  // namespace

std::string write_junit(const Page& page) {
  std::string body;
  std::vector<Case> all;
  for (const Suite& suite : page.suites()) {
    const std::string name = escape_markup(suite.name);
    body += fmt::format("  <testsuite name=\"{}\" {}>\n", name, junit_counts(suite.cases));
    for (const Case& one : suite.cases) body += junit_case(all.emplace_back(one), name);
    body += "  </testsuite>\n";
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"bitassay\" "
      "{}>\n{}</testsuites>\n",
      junit_counts(all), body);
}

}  // namespace bitassay::reports
