#include <CLI/CLI.hpp>

#include "base/fail.h"
#include "bitassay/run.h"
#include "cli/commands.h"

namespace bitassay::cli {
namespace {

constexpr const char* kSourceHelp =
    "A file (several are one stream), - for standard input, exec:COMMAND, or a generator such as "
    "pcg64:seed=42";

// Declares one command's options.
struct Command {
  void value(KeyValues& into, const std::string& name, const char* type, const char* help) const {
    app->add_option_function<std::string>(
           "--" + name, [&into, name](const std::string& text) { into[name] = text; }, help)
        ->type_name(type);
  }
  CLI::Option* repeatable(std::vector<std::string>& into, const char* name, const char* type,
                          const char* help) const {
    return app->add_option(name, into, help)->type_name(type)->allow_extra_args(false);
  }

  void plugins() const {
    repeatable(arguments.plugins, "--plugin", "FILE", "Load a plugin's generators and tests");
  }
  void threads() const { value(arguments.values, "threads", "N", "Default: all cores"); }

  void window() const {
    value(arguments.reading, "window", "W",
          "Bits of each value: HI:LO, or for floats also paper or fixed:N");
    value(arguments.reading, "bit-order", "msb|lsb",
          "Which end of a value comes first. Default: msb");
  }

  void reading() const {
    KeyValues& into = arguments.reading;
    value(into, "format", "F", "See `bitassay list`. Default: what the content shows");
    value(into, "width", "W", "Bits in each integer; 32 for text of 32-bit floats");
    value(into, "range", "LO:HI", "The integers' range, both ends included");
    value(into, "column", "C",
          "A table's column by name or number from 1; A:B or A: for several; or all");
    value(into, "separator", "S", "Such as comma or tab, where text is ambiguous");
    value(into, "compression", "auto|none", "none takes a gzip or zstd file's own bytes");
  }

  void battery(const char* sequences_help) const {
    KeyValues& into = arguments.values;
    app->add_option("SOURCE", arguments.sources, kSourceHelp)->required()->type_name("");
    value(into, "bits", "N",
          "Sequence length, as 1e6 or 2^20. Default: 1,048,576, or a shorter file");
    value(into, "sequences", "N|all", sequences_help);
    repeatable(arguments.tests, "--tests", "A,B", "Tests or batteries. Default: all")
        ->delimiter(',');
    repeatable(arguments.sets, "--set", "Test.param=V", "A test's parameter, as Serial.m=12");
    value(into, "alpha", "A", "Significance for each sequence. Default: 0.01");
    value(into, "method", "nist|corrected", "Which p-values the table shows. Default: nist");
    value(into, "verdict", "calibrated|nist",
          "nist fails the run on any marked row. Default: calibrated");
    value(into, "false-alarm-rate", "A", "How often a perfect source may fail. Default: 0.01");
    repeatable(arguments.notes, "--note", "KEY=VALUE", "Recorded in the result, as device=A17");
    threads();
    plugins();
    reading();
  }

  void training() const {
    KeyValues& into = arguments.values;
    value(into, "out", "DIR", "For checkpoints and best.onnx. A training that is there goes on");
    value(into, "iterations", "N", "Default: 20,000");
    value(into, "checkpoint-every", "N", "Default: 250");
    value(into, "seed", "N", "Default: 1");
    value(into, "generator-layers", "A,B", "Sizes from input to output. Default: 36,64,64,64,36");
    value(into, "critic-layers", "A,B", "Hidden sizes. Default: 64,64");
    value(into, "generator-rate", "R", "Default: 2e-5");
    value(into, "critic-rate", "R", "Default: 5e-4");
    value(into, "penalty", "W", "The gradient penalty's weight. Default: 0.1");
    value(into, "dropout", "P", "In both networks' hidden layers. Default: 0");
    value(into, "init", "he|small", "The generator's first weights. Default: he");
    value(into, "input", "cosine|uniform|normal", "What the generator is fed. Default: cosine");
    value(into, "target", "T",
          "uniform, normal, exponential, or a SOURCE of values. Default: uniform");
    value(into, "sequences", "N",
          "In the closing test; validation is scaled to it. Default: 1,000");
    threads();
    plugins();
  }

  CLI::App* app;
  Arguments& arguments;
};

}  // namespace

int dispatch(int count, char** words) {
  CLI::App app("Tests random bits with the NIST SP 800-22 battery.", "bitassay");
  app.footer(
      "Exit status: 0 no defect found, 1 failed, 2 could not judge.\nStart with: bitassay run "
      "capture.bin");
  app.set_version_flag("--version", std::string("bitassay ") + version());
  app.require_subcommand(0, 1);
  Arguments arguments;
  ExitStatus (*chosen)(const Arguments&) = nullptr;
  const auto add = [&](const char* name, const char* help, ExitStatus (*action)(const Arguments&)) {
    return Command{app.add_subcommand(name, help)->callback([&, action] { chosen = action; }),
                   arguments};
  };

  const Command run =
      add("run", "Run the battery, and print the verdict and the table", run_command);
  run.battery("Default: all of a file, 1,000 from a generator, up to 1,000 from a pipe");
  run.window();
  run.repeatable(arguments.outputs, "-o,--output", "FILE", ".json, or .txt in NIST's layout");
  run.value(arguments.values, "save-bits", "FILE",
            "Keep the bits tested, so that a live source can be verified");
  run.app->add_flag("--p-values", arguments.p_values,
                    "Keep every sequence's p-values in the result");
  run.app->add_flag("--all-rows", arguments.all_rows, "Print every row, not a line a test");

  const Command windows =
      add("windows", "Show which bit positions and windows of the values pass", windows_command);
  windows.battery("For each bit position. Default: 4, or what a file holds");
  windows.repeatable(arguments.outputs, "-o,--output", "FILE", ".json");

  const Command generate = add("generate", "Write a generator's output", generate_command);
  generate.app->add_option("GENERATOR", arguments.sources, "As pcg64:seed=42")
      ->required()
      ->expected(1)
      ->type_name("");
  generate.value(arguments.values, "bits", "N",
                 "How many bits. Without this or --count there is no end");
  generate.value(arguments.values, "count", "N", "How many values");
  generate.value(arguments.values, "format", "F",
                 "See `bitassay list`. Default: bytes, or npy for FILE.npy");
  generate.repeatable(arguments.outputs, "-o,--output", "FILE", "Default: standard output");
  generate.window();
  generate.plugins();

  const Command train = add("train", "Fit a learned generator", train_command);
  train.app->add_option("KIND", arguments.subject, "wgan")->required()->type_name("");
  train.training();
  train.app->add_flag("--no-tuning", arguments.no_tuning,
                      "Make best.onnx one checkpoint, as it was");

  const Command verify = add("verify", "Run a saved result again, and compare", verify_command);
  verify.app->add_option("RESULT", arguments.subject, "A .json file written by run")
      ->required()
      ->type_name("");
  verify.repeatable(arguments.sources, "--source", "SOURCE", "Where the bits are now");
  verify.threads();
  verify.plugins();

  add("list", "List the tests, generators and formats", list_command).plugins();
  add("selftest", "Check known answers, and that instruction sets agree", selftest_command);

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
