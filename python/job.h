#pragma once

#include <fmt/format.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <list>
#include <ranges>

#include "bitassay/bitassay.h"
#include "cli/request/entropy_settings.h"
#include "cli/request/files.h"
#include "cli/request/interpret.h"
#include "cli/request/reading_options.h"
#include "cli/request/stream_settings.h"
#include "command.h"
#include "commands/entropy/capture.h"
#include "commands/streams/families.h"
#include "commands/sweep/sampler.h"
#include "core/settings/repeat.h"
#include "core/settings/table.h"
#include "engine/catalog/lineage.h"
#include "engine/catalog/open.h"
#include "feed.h"
#include "learn/nn/onnx_runtime.h"

namespace bitassay::python {

namespace py = pybind11;
using request::Arguments;

inline constexpr std::uint64_t kBriefBytes = 1 << 18;

// One call's sources and settings. Each source is a pair: a Feed, a list of files or the command
// line's text, or for compare() a function that gives a Feed; and the options that are its own.
class Job {
 public:
  Job(const py::list& sources, Arguments given)
      : arguments_(std::move(given)), settings_(request::settings_from(arguments_)) {
    if (!arguments_.plugins.empty()) own_catalog_ = request::catalog_from(arguments_);
    settings_.on_progress = [this](const Progress&) { session_.check(); };
    for (const py::handle pair : sources) {
      const auto [source, own] = pair.cast<std::pair<py::object, KeyValues>>();
      Input& input = inputs_.emplace_back();
      take(source, input);
      input.spec.options.insert(own.begin(), own.end());
      if (sources.size() == 1) {
        request::add_reading_options(input.spec, arguments_, false);
      } else if (!input.prepare) {
        add_shared_options(input, source);
      }
      drop_model_options(input);
    }
  }

  Contents run() {
    check_settings(settings_, catalog());
    request::check_nothing_is_lost(arguments_, {&inputs_.front().spec, 1});
    const std::optional<Feed>& feed = inputs_.front().feed;
    const auto history = arguments_.value("history");
    const auto work = [&] {
      Input& input = inputs_.front();
      const std::string name =
          input.spec.options.contains("name") ? input.spec.options["name"] : "";
      Result result = history ? run_into_history(*open(input), *history, name, settings_, catalog())
                              : bitassay::run(*open(input), settings_, catalog());
      add_control(result, settings_, catalog(), model_of(input));
      return result;
    };
    return perform(work, !history && feed && feed->size().value_or(kBriefBytes) < kBriefBytes);
  }

  // `load` takes a path and a seed or None, and gives a source as the constructor takes one.
  Contents sweep(const py::object& load, const std::vector<std::string>& scripts) {
    SweepSettings settings = request::sweep_settings_from(arguments_);
    settings.settings = settings_;
    settings.screen = arguments_.value("screen").has_value();
    settings.version = arguments_.value("version").value_or("");
    settings.on_checkpoint = [this](auto...) { session_.check(); };
    if (settings.patterns.empty()) return perform([&] { return sweep_history(settings); });
    for (const std::string& script : scripts)
      settings.depends_on.append_range(history::files_behind(reports::shell_word(script)));
    if (!load.is_none()) {
      session_.blames_source = true;
      settings.open = std::bind_front(&Job::open_checkpoint, this, std::cref(load));
    }
    request::check_nothing_is_lost(arguments_, request::inputs_of(settings));
    return perform([&] { return bitassay::sweep(settings, catalog()); });
  }

  // Unless the caller chose settings that change a result.
  void take_settings_of(const Result& saved) {
    if (fingerprint(settings_) != fingerprint({})) return;
    Settings same = settings_to_repeat(saved);
    same.threads = settings_.threads;
    same.notes = settings_.notes;
    same.on_progress = settings_.on_progress;
    same.show_command = settings_.show_command;
    same.picture = settings_.picture;
    same.save_bits.clear();
    same.shard.reset();
    settings_ = same;
  }

  Contents compare() {
    const bool related = arguments_.value("related").has_value();
    if (const auto seeds = request::seeds_to_compare(arguments_)) {
      std::vector<SeededSource> sources;
      for (Input& input : inputs_) sources.push_back(seeded(input));
      return perform([&] { return compare_seeds(sources, *seeds, settings_, catalog(), related); });
    }
    std::vector<LazySource> sources;
    for (Input& input : inputs_) {
      sources.push_back(input.feed || input.prepare ? LazySource{[&] { return open(input); },
                                                                 input.feed && input.feed->size()}
                                                    : lazy_source(input.spec, catalog()));
    }
    return perform([&] {
      Comparison comparison = bitassay::compare(sources, settings_, catalog(), related);
      if (inputs_.size() > kMaxSideBySide) return comparison;
      for (auto [input, result] : std::views::zip(inputs_, comparison.results)) {
        if (const auto model = model_of(input)) add_control(result, settings_, catalog(), model);
      }
      return comparison;
    });
  }

  Contents streams() {
    return perform([&] {
      return test_streams(family_of(inputs_.front()), settings_,
                          request::stream_options_from(arguments_), catalog());
    });
  }

  Contents windows() {
    return perform([&] {
      Input& input = inputs_.front();
      if (!input.feed)
        return survey_windows(*open_values(input.spec, catalog()), settings_, catalog());
      Options options(input.spec.options);
      const auto values = input::to_values(input.feed->open(options, true));
      finish_opening(values->info, options);
      return survey_windows(*values, settings_, catalog());
    });
  }

  Contents diagnose() {
    return perform([&] {
      std::vector<Diagnosis> diagnoses;
      for (const auto& source : open_all()) {
        session_.check();
        diagnoses.push_back(
            bitassay::diagnose(*source, request::diagnose_settings_from(arguments_), catalog()));
      }
      return diagnoses;
    });
  }

  // With "restart" among the arguments, the last input is the restart data.
  Contents entropy() {
    EntropySettings settings = request::entropy_settings_from(arguments_);
    if (arguments_.value("restart")) settings.restart.emplace();
    check_settings(settings, inputs_.size() - (settings.restart ? 1 : 0));
    settings.on_progress = [this](std::string_view, double) { session_.check(); };
    return perform([&] {
      std::vector<Capture> captures;
      std::optional<Capture> restarts;
      for (Input& input : inputs_) {
        const bool is_restarts = settings.restart && &input == &inputs_.back();
        const CaptureRole role = is_restarts ? CaptureRole::kRestarts : CaptureRole::kSamples;
        (is_restarts ? restarts.emplace() : captures.emplace_back()) =
            input.feed ? read_capture(std::bind_front(&Feed::open, &*input.feed),
                                      input.spec.options, role, settings)
                       : read_capture(input.spec, role, settings, catalog());
      }
      return assess_captures(captures, restarts, settings);
    });
  }

 private:
  struct Input {
    SourceSpec spec;
    std::optional<Feed> feed;
    py::object prepare;
  };

  [[nodiscard]] const Catalog& catalog() const {
    return own_catalog_ ? *own_catalog_ : Catalog::built_in();
  }

  void take(const py::object& source, Input& input) {
    if (py::isinstance<py::str>(source)) {
      input.spec = parse_source(source.cast<std::string>(), catalog());
    } else if (py::isinstance<py::list>(source)) {
      input.spec.paths = source.cast<std::vector<std::string>>();
    } else if (py::isinstance<py::function>(source)) {
      input.prepare = source;
    } else {
      input.feed.emplace(source, session_);
    }
  }

  // Python has used a model's own options, and what is left says how to read its output.
  static void drop_model_options(Input& input) {
    if (!input.feed || input.feed->model_input().empty()) return;
    std::erase_if(input.spec.options, [](const auto& option) {
      return request::is_for_models(option.first) || option.first == "seed";
    });
  }

  static std::optional<SourceSpec> model_of(const Input& input) {
    if (!input.feed || input.feed->model_input().empty()) return std::nullopt;
    KeyValues options = input.spec.options;
    options.insert_range(input.feed->model_input());
    return input_alone(options);
  }

  std::unique_ptr<Source> open_checkpoint(const py::object& load, const std::string& path,
                                          const KeyValues& shared) {
    const auto seed = shared.contains("seed") ? std::optional(shared.at("seed")) : std::nullopt;
    session_.call_python([&] {
      inputs_.clear();
      const auto [source, own] =
          load(py::bytes(path), seed).cast<std::pair<py::object, KeyValues>>();
      Input& input = inputs_.emplace_back();
      take(source, input);
      input.spec.options.insert_range(own);
      input.spec.options.insert_range(shared);
      if (input.feed || input.spec.kind == "file") input.spec.options.erase("seed");
      drop_model_options(input);
    });
    return open(inputs_.front());
  }

  void add_shared_options(Input& input, const py::object& source) {
    const bool holds_integers =
        input.feed &&
        source.attr("dtype").cast<std::string>().find_first_of("iub") != std::string::npos;
    request::add_shared_options(input.spec, arguments_, catalog(), holds_integers);
  }

  // Here only a source that takes a seed comes as a function.
  SeededSource seeded(Input& input) {
    if (!input.feed && !input.prepare) return seeded_source(input.spec, catalog());
    return {[this, &input](std::uint64_t seed) {
              return LazySource{[this, &input, seed] { return open(input, seed); }};
            },
            bool(input.prepare)};
  }

  std::unique_ptr<Source> open(Input& input, std::optional<std::uint64_t> seed = std::nullopt) {
    // A stream holds its first chunk, so in a large lot only one is prepared at a time.
    if (input.prepare) {
      session_.call_python([&] {
        if (last_prepared_ != nullptr) last_prepared_->feed.reset();
        last_prepared_ = &input;
        const py::object source = seed ? input.prepare(*seed) : input.prepare();
        input.feed.emplace(source, session_);
        add_shared_options(input, source);
        drop_model_options(input);
      });
    }
    if (!input.feed) return open_source(input.spec, catalog());
    Options options(input.spec.options);
    std::unique_ptr<Source> source = input::to_bits(input.feed->open(options, false), options);
    finish_opening(source->info, options);
    return source;
  }

  StreamFamily family_of(Input& input) {
    std::vector<std::uint64_t> seeds = request::seeds_of_streams(arguments_);
    if (input.prepare) {
      return {input.spec.options["name"],
              [this, &input](std::uint64_t seed) { return open(input, seed); }, std::move(seeds)};
    }
    if (!input.feed) return stream_family(input.spec, std::move(seeds), catalog());
    Options options(input.spec.options);
    auto values = input::to_values(input.feed->open(options, true));
    return bitassay::streams::rows_of(std::move(values), std::move(seeds), std::move(options));
  }

  std::vector<std::unique_ptr<Source>> open_all() {
    std::vector<std::unique_ptr<Source>> sources;
    for (Input& input : inputs_) sources.push_back(open(input));
    return sources;
  }

  Contents perform(const std::function<Contents()>& work, bool is_brief = false) {
    Contents contents;
    session_.run([&] { contents = work(); }, is_brief);
    return contents;
  }

  Arguments arguments_;
  Settings settings_;
  std::optional<Catalog> own_catalog_;
  Session session_;
  std::list<Input> inputs_;
  Input* last_prepared_ = nullptr;
};

}  // namespace bitassay::python
