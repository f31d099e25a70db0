#include "cli/request/interpret.h"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <filesystem>

#include "bitassay/compare.h"
#include "cli/request/reading_options.h"
#include "core/base/fail.h"
#include "core/settings/seeds.h"
#include "core/settings/table.h"
#include "engine/catalog/lineage.h"
#include "replacing.h"

namespace bitassay::request {
namespace {

// The readers would take it for a table of numbers, and ask which column to test.
void refuse_result_files(const SourceSpec& spec) {
  if (spec.kind != "file" || spec.options.contains("format")) return;
  for (const std::string& path : spec.paths) {
    if (!reports::is_result_file(path)) continue;
    fail(
        "{} is a result file, not bits to test; `bitassay report` shows results or sets them side "
        "by side, and `bitassay verify` runs one again",
        path);
  }
}

// A file holds integers if it opens without a window, which floats need. A pipe cannot be opened
// twice, so it counts as floats.
bool gives_integers(const SourceSpec& spec, const Catalog& catalog) {
  const auto is_regular = [](const std::string& path) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored);
  };
  if (base_of(spec) && !is_repeatable(spec)) return !is_network(spec);
  if (spec.kind != "file") return spec.kind != "exec" && !open_values(spec, catalog)->type.is_float;
  if (spec.paths.empty() || !std::ranges::all_of(spec.paths, is_regular)) return false;
  try {
    return open_source(spec, catalog) != nullptr;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

bool is_second(const Arguments& arguments, const std::string& name, const char* first,
               const char* second) {
  return bitassay::is_second(name, arguments.value(name).value_or(first), first, second);
}

std::optional<std::uint64_t> count_from(const Arguments& arguments, const std::string& name) {
  const auto text = arguments.value(name);
  return text ? std::optional(parse_count(*text, "--" + name)) : std::nullopt;
}

double real_from(const Arguments& arguments, const std::string& name, double fallback) {
  const auto text = arguments.value(name);
  return text ? parse_real(*text, "--" + name) : fallback;
}

Catalog catalog_from(const Arguments& arguments) {
  Catalog catalog = Catalog::built_in();
  for (const std::string& path : arguments.plugins) catalog.load_plugin(path);
  return catalog;
}

Settings settings_from(const Arguments& arguments) {
  Settings settings{.force = true};  // check_nothing_is_lost() guards the outputs.
  for (const Setting& setting : settings_table()) {
    if (const auto text = arguments.value(setting.name)) setting.parse(settings, *text);
    if (!arguments.lists.contains(setting.name)) continue;
    for (const std::string& text : arguments.lists.at(setting.name)) setting.parse(settings, text);
  }
  return settings;
}

SourceSpec source_from(const Arguments& arguments, const Catalog& catalog) {
  SourceSpec spec = parse_source(arguments.sources.at(0), catalog);
  for (const std::string& text : std::span(arguments.sources).subspan(1)) {
    const SourceSpec next = parse_source(text, catalog);
    if (spec.kind != "file" || next.kind != "file" || next.options != spec.options) {
      fail(
          "'{}' and '{}' cannot be one stream: only files with the same options can; run them "
          "one at a time",
          arguments.sources[0], text);
    }
    spec.paths.push_back(next.paths[0]);
  }
  spec.options.insert(arguments.reading.begin(), arguments.reading.end());
  refuse_result_files(spec);
  return spec;
}

void add_reading_options(SourceSpec& spec, const Arguments& arguments, bool is_among_others) {
  const bool takes_all = !is_among_others || spec.kind == "file" || spec.kind == "exec";
  for (const auto& option : arguments.reading) {
    if (is_among_others && is_for_models(option.first)) {
      if (is_network(spec) || (spec.kind == "rns" && option.first == "base"))
        spec.options.insert(option);
      continue;
    }
    const bool gives_floats = is_network(spec) || spec.options.contains("as");
    if (option.first == "distribution" && gives_floats) spec.options.insert(option);
    if (takes_all || option.first == "window" || option.first == "bit-order")
      spec.options.insert(option);
  }
  refuse_result_files(spec);
}

void add_shared_options(SourceSpec& spec, const Arguments& arguments, const Catalog& catalog,
                        bool holds_integers) {
  const bool has_own_window = spec.options.contains("window");
  add_reading_options(spec, arguments, true);
  if (has_own_window || !spec.options.contains("window")) return;
  const std::string& window = spec.options["window"];
  if (!boost::iequals(window, "paper") && !boost::istarts_with(window, "fixed")) return;
  SourceSpec without = spec;
  without.options.erase("window");
  if (holds_integers || gives_integers(without, catalog)) spec = without;
}

std::vector<SourceSpec> sources_from(const Arguments& arguments, const Catalog& catalog) {
  std::vector<SourceSpec> specs;
  for (const std::string& text : arguments.sources) {
    specs.push_back(parse_source(text, catalog));
    if (arguments.sources.size() > 1) {
      add_shared_options(specs.back(), arguments, catalog);
    } else {
      add_reading_options(specs.back(), arguments, false);
    }
  }
  return specs;
}

std::optional<std::vector<std::uint64_t>> seeds_to_compare(const Arguments& arguments) {
  const auto text = arguments.value("seeds");
  return text ? std::optional(parse_seeds(*text, kMaxSeededRuns)) : std::nullopt;
}

Layout layout_from(const Arguments& arguments) {
  Layout layout{.label = arguments.value("label").value_or(""),
                .caption = arguments.value("caption").value_or("")};
  if (arguments.value("layout")) {
    layout.form = is_second(arguments, "layout", "compact", "wide") ? Layout::Form::kWide
                                                                    : Layout::Form::kCompact;
  }
  if (boost::iequals(arguments.value("figure-format").value_or(""), "pdf"))
    fail(
        "give --figure-format tex: a paper can \\input that, and pdflatex alone makes a PDF of it");
  if (is_second(arguments, "figure-format", "svg", "tex"))
    layout.figure_format = Layout::FigureFormat::kLatex;
  check_layout(layout);
  return layout;
}

SweepSettings sweep_settings_from(const Arguments& arguments) {
  if (arguments.value("exec") == "")
    fail("--exec is empty; give a command, as 'python sample.py {{}}'");
  const auto depends = arguments.lists.find("depends");
  return {.patterns = arguments.sources,
          .options = arguments.reading,
          .settings = settings_from(arguments),
          .history = arguments.value("history").value_or(""),
          .gate = {arguments.value("baseline").value_or(""),
                   is_second(arguments, "gate", "newest", "any")},
          .screen = arguments.screen,
          .command = arguments.value("exec").value_or(""),
          .depends_on =
              depends != arguments.lists.end() ? depends->second : std::vector<std::string>()};
}

DiagnoseSettings diagnose_settings_from(const Arguments& arguments) {
  const Settings settings = settings_from(arguments);
  return {count_from(arguments, "count"), settings.false_alarm_rate, settings.threads,
          settings.picture};
}

}  // namespace bitassay::request
