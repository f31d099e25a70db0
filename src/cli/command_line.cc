#include <CLI/CLI.hpp>
#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "bitassay/run.h"
#include "cli/commands.h"
#include "cli/request/entropy_settings.h"
#include "cli/request/reading_options.h"
#include "cli/request/stream_settings.h"
#include "cli/terminal.h"
#include "core/base/fail.h"
#include "core/settings/table.h"

namespace bitassay::cli {
namespace {

constexpr const char* kSourceHelp =
    "A file, - for standard input, exec:COMMAND, or a generator such as pcg64:seed=42. Several "
    "files are read one after another";

// The headings under which --help lists options.
constexpr const char* kReadingGroup = "Reading the input";
constexpr const char* kModelGroup = "Feeding a neural model";
constexpr const char* kOutputGroup = "Output";

// Declares one command's options.
struct Command {
  CLI::Option* value(KeyValues& into, const std::string& name, const char* type,
                     const char* help) const {
    return app
        ->add_option_function<std::string>(
            "--" + name, [&into, name](const std::string& text) { into[name] = text; }, help)
        ->type_name(type);
  }
  CLI::Option* repeatable(std::vector<std::string>& into, const char* name, const char* type,
                          const char* help) const {
    return app->add_option(name, into, help)->type_name(type)->allow_extra_args(false);
  }

  void plugins() const {
    repeatable(arguments.plugins, "--plugin", "FILE",
               "Load further generators and tests from this shared library");
  }
  void setting(const Setting& row, const char* other_help = nullptr) const {
    const std::string flag = "--" + row.name;
    const char* help = other_help != nullptr ? other_help : row.help.c_str();
    if (row.type.empty()) {
      app->add_flag_callback(flag, [&into = arguments.values, &row] { into[row.name]; }, help);
    } else if (row.repeatable) {
      repeatable(arguments.lists[row.name], flag.c_str(), row.type.c_str(), help);
    } else {
      value(arguments.values, row.name, row.type.c_str(), help);
    }
  }
  void setting(std::string_view name) const {
    setting(*std::ranges::find(settings_table(), name, &Setting::name));
  }
  void threads() const { setting("threads"); }

  void reading(ReadingOption::Group group = ReadingOption::Group::kFormat) const {
    for (const ReadingOption& option : kReadingOptions) {
      if (option.group != group) continue;
      value(arguments.reading, option.name, option.type, option.help)
          ->group(group == ReadingOption::Group::kModel ? kModelGroup : kReadingGroup);
    }
  }
  void model_input() const { reading(ReadingOption::Group::kModel); }
  void window() const {
    reading(ReadingOption::Group::kWindow);
    model_input();
  }

  void positional(const char* name, const char* help) const {
    app->add_option(name, arguments.sources, help)->required()->type_name("");
  }
  void output(const char* name, const char* type, const char* help) const {
    value(arguments.values, name, type, help)->group(kOutputGroup);
  }
  void outputs() const {
    repeatable(arguments.outputs, "-o,--output", "FILE",
               "Write a report, in the format that its ending names: .json .html .md .tex .csv "
               ".xml (JUnit), or for one run .txt (NIST's layout)")
        ->group(kOutputGroup);
    output("figures", "DIR", "Write each plot to a file of its own in this folder");
    output("figure-format", "svg|tex",
           "The format of those files; a LaTeX paper can \\input tex. Default: svg");
    output("layout", "compact|wide",
           "Fit LaTeX tables and plots to one column of a paper (compact), or to two (wide)");
    output("label", "NAME", "The LaTeX table's label");
    output("caption", "TEXT", "The LaTeX table's caption, as plain text");
    force();
  }
  void force() const {
    app->add_flag("--force", arguments.force, "Let an output replace a file that is not a report")
        ->group(kOutputGroup);
  }
  void one_run() const {
    output("nist-folder", "DIR",
           "Write each test's p-values to this folder, as NIST's program does");
    app->add_flag("--all-rows", arguments.all_rows,
                  "Print every row of each test, not one line that sums them up")
        ->group(kOutputGroup);
  }
  void history() const {
    value(arguments.values, "history", "FILE.db", "Store the results in this SQLite file");
  }

  void gate() const {
    value(arguments.values, "baseline", "NAME",
          "The checkpoint or stored run to compare with. Default: the last that passed");
    value(arguments.values, "gate", "newest|any",
          "Fail if the newest checkpoint has regressed, or if any has. Default: newest");
  }

  void settings(Setting::Scope scope, const char* sequences_help = nullptr) const {
    for (const Setting& row : settings_table()) {
      if (row.scope <= scope) setting(row, row.name == "sequences" ? sequences_help : nullptr);
    }
    plugins();
    reading();
  }

  // Each kind of generator has its own options, and refuses those of the other.
  void training() const {
    KeyValues& into = arguments.values;
    app->add_option("KIND", arguments.subject,
                    "wgan (a Wasserstein GAN), or rns (classifiers trained on residues in a "
                    "residue number system)")
        ->required()
        ->type_name("");
    value(into, "out", "DIR",
          "The folder for the model and report.json. A WGAN training found there is resumed");
    value(into, "seed", "N", "The training's seed. Default: 1 for wgan, 42 for rns");
    threads();
    plugins();
    outputs();
    const auto for_kind = [&](const char* kind, CLI::Option* option) {
      option->group(kind)->check([&chosen = arguments.subject, kind](const std::string&) {
        return chosen == kind ? "" : fmt::format("it is for `train {}`", kind);
      });
    };
    const auto wgan = [&](auto... option) { for_kind("wgan", value(into, option...)); };
    wgan("iterations", "N", "How many iterations to train for. Default: 20,000");
    wgan("checkpoint-every", "N", "Save a checkpoint after every N iterations. Default: 250");
    wgan("generator-layers", "A,B",
         "The generator's layer sizes, from input to output. Default: 36,64,64,64,36");
    wgan("critic-layers", "A,B", "The critic's hidden layer sizes. Default: 64,64");
    wgan("generator-rate", "R", "The generator's learning rate. Default: 2e-5");
    wgan("critic-rate", "R", "The critic's learning rate. Default: 5e-4");
    wgan("penalty", "W", "The gradient penalty's weight. Default: 0.1");
    wgan("dropout", "P", "The dropout rate in both networks' hidden layers. Default: 0");
    wgan("init", "he|small", "How the generator's weights are initialised. Default: he");
    wgan("input", "I",
         "What the generator is fed: cosine, waves, uniform, normal, counter or constant. Default: "
         "cosine");
    wgan("activation", "sigmoid|fold",
         "The generator's output function; fold is a triangle wave. Default: sigmoid");
    wgan("target", "T",
         "The distribution to learn: uniform, normal, exponential, or a SOURCE of values. Default: "
         "uniform");
    wgan("sequences", "N",
         "How many sequences the final test takes; choosing the best model takes data in "
         "proportion. Default: 1,000");
    for_kind(
        "wgan",
        app->add_flag("--no-tuning", arguments.no_tuning,
                      "Make best.onnx a copy of one checkpoint, with no averaging or rescaling"));
    const auto rns = [&](auto... option) { for_kind("rns", value(into, option...)); };
    rns("moduli", "A,B", "The moduli, which must be pairwise coprime. Default: 3,5,7,11");
    rns("count", "N", "How many integers to train on. Default: 10,000");
    rns("largest", "N", "Those integers are drawn from 1 to N. Default: 10,000");
    rns("domains", "A,B",
        "For each size N, store a table of the outputs for the inputs 1 to N. Default: "
        "65536,10000");
    rns("volleys", "N", "Fit and score again on this many further train/test splits. Default: 25");
  }

  CLI::App* app;
  Arguments& arguments;
};

// Made from the options themselves, so that it cannot fall behind them.
std::string manual_page(const CLI::App& app) {
  const auto roff = [](const std::string& text) {
    return "\\&" + boost::replace_all_copy(boost::replace_all_copy(text, "\\", "\\e"), "-", "\\-");
  };
  std::string page = fmt::format(
      ".TH BITASSAY 1 \"\" \"bitassay {}\"\n.SH NAME\nbitassay \\- test random bits\n.SH "
      "SYNOPSIS\n.B bitassay\n.I COMMAND\n[OPTIONS]\n.SH DESCRIPTION\n{}\n{}\n.SH COMMANDS\n",
      version(), roff(app.get_description()), roff(app.get_footer()));
  for (const CLI::App* command : app.get_subcommands({})) {
    page += fmt::format(".SS bitassay {}\n{}.\n", command->get_name(),
                        roff(command->get_description()));
    for (const CLI::Option* option : command->get_options()) {
      if (option == command->get_help_ptr()) continue;
      page += fmt::format(".TP\n\\fB{}\\fR {}\n{}\n", roff(option->get_name(true, true)),
                          roff(option->get_type_name()), roff(option->get_description()));
    }
  }
  return page + ".SH FILES\nThe full manual is in share/doc/bitassay.\n";
}

}  // namespace

int dispatch(int count, char** words) {
  CLI::App app(
      "Tests whether bits or numbers are random, by NIST SP 800-22 and other batteries of tests.",
      "bitassay");
  app.footer(
      "Exit status: 0 no defect found, 1 failed, 2 could not judge.\nStart with: bitassay run "
      "capture.bin");
  app.set_version_flag("--version", std::string("bitassay ") + version());
  app.add_flag_callback(
      "--man-page",
      [&] {
        print(manual_page(app));
        throw CLI::Success();
      },
      "Print the manual page, in roff");
  app.require_subcommand(0, 1);
  Arguments arguments;
  ExitStatus (*chosen)(const Arguments&) = nullptr;
  const auto add = [&](const char* name, const char* help, ExitStatus (*action)(const Arguments&)) {
    return Command{app.add_subcommand(name, help)->callback([&, action] { chosen = action; }),
                   arguments};
  };

  constexpr const char* kEachSource =
      "Each is a file, exec:COMMAND or a generator. It may have options of its own, as in "
      "file:path=a.npy,window=fixed:24,name=A";
  const Command run =
      add("run", "Test one source, and print the verdict and each test's result", run_command);
  run.positional("SOURCE", kSourceHelp);
  run.settings(Setting::Scope::kRun);
  run.window();
  run.outputs();
  run.one_run();
  run.history();
  run.value(arguments.reading, "name", "TEXT", "The source's name in reports and in a history");

  const Command compare =
      add("compare", "Test up to 10,000 sources alike, and check that they are independent",
          compare_command);
  compare.positional("SOURCE", kEachSource);
  compare.settings(Setting::Scope::kCompare,
                   "How many sequences to test of each source. Default: as many as the shortest "
                   "has; with more than 8 sources, as for run");
  compare.app->add_flag_callback(
      "--related", [&] { arguments.values["related"]; },
      "The sources are related on purpose, so do not check them against each other");
  compare.value(arguments.values, "seeds", "A:B",
                "Run each generator on these seeds: 1:10, or 10 for the same, or 3,5,8");
  compare.window();
  compare.outputs();

  const Command streams = add(
      "streams", "Test many seeds or streams of one generator against each other", streams_command);
  streams.app
      ->add_option("GENERATOR", arguments.sources,
                   "A generator such as pcg64; a source with {seed} in it, such as 'exec:./mine "
                   "{seed}' or 'pcg32:stream={seed}'; or an array file with a stream in each row")
      ->required()
      ->expected(1)
      ->type_name("");
  for (const Setting& row : stream_options()) streams.setting(row);
  streams.plugins();
  streams.reading();
  streams.window();
  streams.outputs();

  const Command windows =
      add("windows", "Find which bits of each value pass, and so which --window to give",
          windows_command);
  windows.positional("SOURCE", kSourceHelp);
  windows.settings(
      Setting::Scope::kWindows,
      "How many sequences to test of each bit position. Default: 4, or what a file holds");
  windows.model_input();
  windows.outputs();

  const Command diagnose =
      add("diagnose", "Examine the values' distribution, entropy, correlation and avalanche",
          diagnose_command);
  diagnose.positional("SOURCE", kEachSource);
  diagnose.value(arguments.values, "count", "N",
                 "How many values to examine. Default: 2,000,000, or all of a shorter file");
  diagnose.setting("false-alarm-rate");
  diagnose.setting("picture");
  diagnose.threads();
  diagnose.plugins();
  diagnose.reading();
  diagnose.window();
  diagnose.outputs();

  const Command entropy =
      add("entropy", "Assess the min-entropy of raw noise, by NIST SP 800-90B", entropy_command);
  entropy.app->add_option("SOURCE", arguments.sources, kEachSource)->type_name("");
  for (const Setting& row : entropy_options()) entropy.setting(row);
  for (const char* name : {"note", "show-command", "threads"}) entropy.setting(name);
  entropy.plugins();
  entropy.reading();
  entropy.window();
  entropy.outputs();
  entropy
      .value(arguments.values, "nist-json", "FILE.json",
             "Also write the result as NIST's own tool would")
      ->group(kOutputGroup);

  const Command throughput =
      add("throughput", "Measure generators' speed on one core, and their start-up time",
          throughput_command);
  throughput.positional("GENERATOR", "A generator such as pcg64:seed=42; see `bitassay list`");
  throughput.value(arguments.values, "seconds", "S",
                   "How long to time each generator. Default: 0.5");
  throughput.window();
  throughput.plugins();
  throughput.outputs();

  const Command sweep =
      add("sweep", "Test each checkpoint of a model, and fail on a regression", sweep_command);
  sweep.positional("PATTERN",
                   "The checkpoints: models or data files, such as 'ck/*.onnx'; with --exec, any "
                   "files or folders");
  sweep.value(arguments.values, "exec", "COMMAND",
              "A command that prints a checkpoint's output, such as 'python sample.py {}'. {} "
              "stands for the path, and any {seed} for the seed");
  sweep.repeatable(arguments.lists["depends"], "--depends", "PATH",
                   "Test every checkpoint again when this file or folder changes");
  sweep.gate();
  sweep.history();
  sweep.app->add_flag("--screen", arguments.screen,
                      "Stop early on a checkpoint that fails beyond doubt");
  sweep.value(arguments.values, "shard", "K/N",
              "Split the checkpoints into N shards, and test only shard K, counting from 0");
  sweep.value(arguments.reading, "seed", "N",
              "The seed of each model's input, or the value of {seed} in --exec");
  sweep.settings(Setting::Scope::kSweep);
  sweep.window();
  sweep.outputs();

  const Command history =
      add("history", "List, show, export and compare stored runs", history_command);
  history.app
      ->add_option("FILE.db", arguments.subject,
                   "A file that sweep, run or merge wrote with --history")
      ->required()
      ->type_name("");
  history.app
      ->add_option("ACTION", arguments.sources,
                   "list (the default), show RUN, export [RUN...], compare RUN... or sweep "
                   "[PATTERN...]; a RUN is an id or a name")
      ->type_name("");
  history.gate();
  history.outputs();
  history.one_run();

  const Command report =
      add("report", "Show saved results, or write them in other formats", report_command);
  report.positional("RESULT",
                    "A .json result file. Several runs are set side by side; a run and an entropy "
                    "assessment are joined into one report");
  report.setting("title");
  report.setting("note");
  report.outputs();
  report.one_run();

  const Command merge = add("merge", "Join the shards of a run or a sweep", merge_command);
  merge.positional("RESULT", "Each shard's .json file");
  merge.history();
  merge.threads();
  merge.plugins();
  merge.outputs();
  merge.one_run();

  const Command generate = add("generate", "Write a generator's output", generate_command);
  generate.app
      ->add_option("GENERATOR", arguments.sources,
                   "A generator such as pcg64:seed=42; see `bitassay list`")
      ->required()
      ->expected(1)
      ->type_name("");
  generate.value(arguments.values, "bits", "N",
                 "How many bits to write. Without this or --count there is no end");
  generate.value(arguments.values, "count", "N", "How many values to write");
  generate.value(arguments.values, "format", "F",
                 "The output format; see `bitassay list`. Default: bytes, or npy for FILE.npy");
  generate
      .repeatable(arguments.outputs, "-o,--output", "FILE",
                  "The file to write. Default: standard output")
      ->group(kOutputGroup);
  generate.force();
  generate.window();
  generate.plugins();

  add("train", "Train a generator that is based on machine learning", train_command).training();

  const Command verify = add(
      "verify", "Repeat a saved result, and check that its figures still agree", verify_command);
  verify.app
      ->add_option("RESULT", arguments.subject,
                   "A .json file written by run, merge, compare, streams, sweep, entropy or report")
      ->required()
      ->type_name("");
  verify.repeatable(arguments.sources, "--source", "SOURCE",
                    "Read this in place of the recorded source: a file that has moved, saved bits "
                    "or exec:COMMAND");
  verify.threads();
  verify.plugins();

  add("list", "List the tests, generators and formats", list_command).plugins();
  add("selftest", "Check this installation against the standards' known answers", selftest_command);

  try {
    app.parse(count, words);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const auto commands = app.get_subcommands();
    fail("{}; see `bitassay {}--help`", error.what(),
         commands.empty() ? "" : commands[0]->get_name() + " ");
  }
  if (chosen != nullptr) return chosen(arguments);
  std::cerr << app.help();
  return kCouldNotJudge;
}

}  // namespace bitassay::cli
