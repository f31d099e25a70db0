#include "cli/outputs.h"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <set>

#include "bitassay/output_file.h"
#include "cli/request/files.h"
#include "cli/terminal.h"
#include "core/base/fail.h"
#include "core/base/text.h"

namespace bitassay::cli {
namespace {

void print_notes(const Contents& contents) {
  std::set<std::string> said;
  const auto say = [&](const std::string& note) {
    if (said.insert(note).second) std::fprintf(stderr, "Note: %s\n", printable(note).c_str());
  };
  if (const auto* result = std::get_if<Result>(&contents))
    std::ranges::for_each(result->notes, say);
  if (const auto* comparison = std::get_if<Comparison>(&contents)) {
    for (const Result& result : comparison->results) std::ranges::for_each(result.notes, say);
  }
  if (const auto* training = std::get_if<WganReport>(&contents);
      training != nullptr && training->resumed_at > 0) {
    say(fmt::format("resumed after iteration {}.", with_commas(training->resumed_at)));
  }
}

// An option that nothing would use is a mistake.
void check_layout_is_used(const Arguments& arguments) {
  layout_from(arguments);
  const bool has_figures = arguments.value("figures").has_value();
  const bool has_latex = std::ranges::any_of(
      arguments.outputs, [](const std::string& path) { return boost::iends_with(path, ".tex"); });
  for (const char* option : {"label", "caption"}) {
    if (arguments.value(option) && !has_latex)
      fail("--{} is for a LaTeX table; add -o FILE.tex", option);
  }
  if (arguments.value("figure-format") && !has_figures)
    fail("--figure-format is for the plots; add --figures DIR");
  if (arguments.value("layout") && !has_latex && !has_figures)
    fail("--layout is for a LaTeX table and the plots; add -o FILE.tex or --figures DIR");
}

}  // namespace

void check_outputs(const Arguments& arguments, const std::vector<SourceSpec>& inputs,
                   bool is_one_run) {
  if (arguments.value("shard") &&
      std::ranges::none_of(arguments.outputs, [](const std::string& path) {
        return boost::iends_with(path, ".json");
      })) {
    std::fputs("Note: without -o FILE.json this shard leaves nothing to merge.\n", stderr);
  }
  check_layout_is_used(arguments);
  for (const std::string& path : arguments.outputs) check_report_path(path, is_one_run);
  if (arguments.value("nist-folder") && !is_one_run)
    fail("--nist-folder is only for one run of SP 800-22; leave it out");
  check_nothing_is_lost(arguments, inputs);
  for (const char* option : {"figures", "nist-folder"}) {
    if (const auto folder = arguments.value(option)) {
      make_folder(*folder);
      OutputFile::check(*folder + "/any");
    }
  }
}

void deliver(const Contents& contents, const Arguments& arguments) {
  print_notes(contents);
  const Layout layout = layout_from(arguments);
  // One output that cannot be written must not cost the others.
  std::exception_ptr failure;
  const auto attempt = [&](const auto& write) {
    try {
      write();
    } catch (const Error&) {
      failure = std::current_exception();
    }
  };
  const Result* result = std::get_if<Result>(&contents);
  attempt([&] {
    print(result != nullptr ? to_table(*result, arguments.all_rows)
                            : std::visit([](const auto& one) { return to_table(one); }, contents));
  });
  for (const std::string& path : arguments.outputs)
    attempt([&] { save(contents, path, arguments.force, layout); });
  if (const auto folder = arguments.value("figures"))
    attempt([&] { save_figures(contents, *folder, arguments.force, layout); });
  if (const auto folder = arguments.value("nist-folder"))
    attempt([&] { save_nist_folder(*result, *folder, arguments.force); });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace bitassay::cli
