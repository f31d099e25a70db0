// What the module `_core` offers to the Python package.

#include <fmt/format.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "bitassay/bitassay.h"
#include "cli/request/combine.h"
#include "cli/request/entropy_settings.h"
#include "cli/request/interpret.h"
#include "cli/request/reading_options.h"
#include "cli/request/stream_settings.h"
#include "core/base/text.h"
#include "core/settings/table.h"
#include "engine/catalog/lineage.h"
#include "job.h"
#include "learn/nn/onnx_runtime.h"
#include "model_feeder.h"
#include "replacing.h"

namespace bitassay::python {
namespace {

struct Outcome {
  Contents contents;

  [[nodiscard]] const Result& result() const { return std::get<Result>(contents); }
};

template <Contents (Job::*kWork)()>
Outcome start(const py::list& sources, const Arguments& arguments) {
  Job job(sources, arguments);
  return {(job.*kWork)()};
}

Outcome start_sweep(const py::object& load, const std::vector<std::string>& scripts,
                    const Arguments& arguments) {
  return {Job(py::list(), arguments).sweep(load, scripts)};
}

Outcome compare_like(const Outcome& saved, const py::list& sources, const Arguments& arguments) {
  Job job(sources, arguments);
  job.take_settings_of(saved.result());
  return {job.compare()};
}

// Each with any new name.
Outcome side_by_side(
    const std::vector<std::pair<const Outcome*, std::optional<std::string>>>& all) {
  std::vector<std::string> names;
  for (const auto& one : all)
    names.push_back(one.second.value_or(fmt::format("source {}", names.size() + 1)));
  return {request::combine(names, [&](std::size_t i) {
    Contents contents = all[i].first->contents;
    if (auto* result = std::get_if<Result>(&contents); result != nullptr && all[i].second)
      result->source.name = names[i];
    return contents;
  })};
}

// Without the results, which in a long sweep are large.
py::dict outline_of(const Outcome& outcome) {
  using namespace py::literals;
  const auto& sweep = std::get<Sweep>(outcome.contents);
  py::list checkpoints;
  for (const Checkpoint& one : sweep.checkpoints) {
    const Result* result = one.result ? &sweep.results[*one.result] : nullptr;
    checkpoints.append(py::dict(
        "name"_a = py::bytes(one.name), "iteration"_a = one.iteration,
        "error"_a = printable(one.error),
        "passed"_a = result != nullptr ? std::optional(result->verdict.passed) : std::nullopt,
        "distance"_a = result != nullptr ? result->distance : std::nullopt,
        "regressed"_a = one.regressed, "broken"_a = one.broken));
  }
  return py::dict("passed"_a = sweep.passed && sweep.errors() == 0,
                  "summary"_a = printable(sweep.summary), "checkpoints"_a = checkpoints,
                  "first_bad"_a = sweep.first_bad,
                  "best"_a = sweep.best ? sweep.best : sweep.closest);
}

std::optional<Outcome> control_of(const Outcome& outcome) {
  const auto* sweep = std::get_if<Sweep>(&outcome.contents);
  const auto& control = sweep != nullptr ? sweep->control : outcome.result().control;
  return control ? std::optional(Outcome{*control}) : std::nullopt;
}

// The name, the look of its value, the help and the kind of each option that the tables hold.
auto offered_options() {
  constexpr std::array kScopes{"windows", "sweep", "compare", "run"};
  constexpr std::array kGroups{"format", "window", "model"};
  std::vector<std::tuple<std::string, std::string, std::string, std::string, bool>> options;
  for (const Setting& row : request::stream_options())
    options.emplace_back(row.name, row.type, row.help, "streams", row.repeatable);
  for (const Setting& row : settings_table())
    options.emplace_back(row.name, row.type, row.help, kScopes[int(row.scope)], row.repeatable);
  for (const request::ReadingOption& row : request::kReadingOptions)
    options.emplace_back(row.name, row.type, row.help, kGroups[int(row.group)], false);
  for (const Setting& row : request::entropy_options())
    options.emplace_back(row.name, row.type, row.help, "entropy", false);
  return options;
}

void define(py::module_& module) {
  static const py::handle kError =
      py::exception<Error>(module, "Error", PyExc_ValueError).release();
  py::register_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const Error& error) {
      const py::object reword = py::module_::import("bitassay._options").attr("in_keywords");
      PyErr_SetObject(kError.ptr(), reword(printable(error.what())).ptr());
    }
  });
  py::class_<Arguments>(module, "Arguments")
      .def(py::init([](KeyValues reading, KeyValues values,
                       std::map<std::string, std::vector<std::string>> lists) {
        Arguments arguments;
        arguments.reading = std::move(reading);
        arguments.values = std::move(values);
        arguments.plugins = lists["plugin"];
        arguments.lists = std::move(lists);
        return arguments;
      }))
      .def_readwrite("sources", &Arguments::sources)
      .def_readwrite("force", &Arguments::force);
  py::class_<ModelFeeder>(module, "ModelFeeder")
      .def(py::init<KeyValues>())
      .def("is_endless", &ModelFeeder::is_endless)
      .def("fill", &ModelFeeder::fill);
  const auto without_gil = py::call_guard<py::gil_scoped_release>();
  py::class_<Outcome>(module, "Outcome")
      .def("kind", [](const Outcome& self) { return self.contents.index(); })
      .def("verdict",
           [](const Outcome& self) {
             const Verdict& verdict = self.result().verdict;
             return std::tuple(verdict.passed, verdict.p_value, verdict.score, verdict.of);
           })
      .def("passed",
           [](const Outcome& self) { return std::get<Comparison>(self.contents).passed(); })
      .def("results",
           [](const Outcome& self) {
             std::vector<Outcome> all;
             for (const Result& result : std::get<Comparison>(self.contents).results)
               all.push_back({result});
             return all;
           })
      .def("control", control_of)
      .def("outline", outline_of)
      .def("checkpoint",
           [](const Outcome& self, std::size_t index) {
             const auto& sweep = std::get<Sweep>(self.contents);
             return Outcome{sweep.whole_result(sweep.checkpoints.at(index))};
           })
      .def("nist_json",
           [](const Outcome& self) {
             const auto& all = std::get<std::vector<EntropyAssessment>>(self.contents);
             if (all.size() > 1) check_fits_nist_json(all[0].settings, all.size());
             return to_nist_json(all[0]);
           })
      .def("table",
           [](const Outcome& self) {
             return std::visit([](const auto& one) { return to_table(one); }, self.contents);
           })
      .def(
          "render",
          [](const Outcome& self, const std::string& extension, const Arguments& options) {
            return Report(self.contents, request::layout_from(options)).render(extension);
          },
          without_gil)
      .def(
          "save",
          [](const Outcome& self, const std::string& path, bool force, const Arguments& options) {
            save(self.contents, path, force, request::layout_from(options));
          },
          without_gil)
      .def(
          "save_figures",
          [](const Outcome& self, const std::string& folder, bool force, const Arguments& options) {
            return save_figures(self.contents, folder, force, request::layout_from(options));
          },
          without_gil);
  module.def("run", start<&Job::run>)
      .def("compare", start<&Job::compare>)
      .def("compare_like", compare_like)
      .def("side_by_side", side_by_side)
      .def("sweep", start_sweep)
      .def("entropy", start<&Job::entropy>)
      .def("streams", start<&Job::streams>)
      .def("seeds", request::seeds_of_streams)
      .def("windows", start<&Job::windows>)
      .def("diagnose", start<&Job::diagnose>);
  module.def(
      "parse", [](const std::string& json) { return Outcome{parse_report(json, "the result")}; },
      without_gil);
  module.def(
      "load", [](const std::string& path) { return Outcome{load_report(path)}; }, without_gil);
  module.attr("MAX_SIDE_BY_SIDE") = kMaxSideBySide;
  module.def("look_for_runtime_in", nn::runtime::look_first_in);
  module.attr("MAX_STREAMS") = kMaxStreams;
  module.def("is_result_file", reports::is_result_file);
  module.def("ignores_seed", [](KeyValues options) {
    options.erase("seed");
    return ignores_seed(input_alone(std::move(options)));
  });
  module.def("version", version);
  module.def("options", offered_options);
}

}  // namespace
}  // namespace bitassay::python

PYBIND11_MODULE(_core, module) { bitassay::python::define(module); }
