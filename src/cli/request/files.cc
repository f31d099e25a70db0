#include "cli/request/files.h"

#include <algorithm>
#include <filesystem>
#include <functional>

#include "bitassay/output_file.h"
#include "cli/request/interpret.h"
#include "commands/sweep/listing.h"
#include "commands/sweep/sampler.h"
#include "core/base/fail.h"
#include "engine/catalog/lineage.h"
#include "input/files.h"
#include "learn/nn/onnx.h"
#include "replacing.h"

namespace bitassay::request {
namespace {

bool is_same_file(const std::string& a, const std::string& b) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (fs::is_other(a, error) && !fs::is_block_file(a, error)) return false;
  return fs::equivalent(a, b, error) || fs::weakly_canonical(fs::absolute(a, error), error) ==
                                            fs::weakly_canonical(fs::absolute(b, error), error);
}

std::vector<std::string> files_read(const Arguments& arguments,
                                    std::span<const SourceSpec> inputs) {
  std::vector<std::string> files = arguments.plugins;
  std::vector<SourceSpec> sources(inputs.begin(), inputs.end());
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const SourceSpec source = sources[i];
    if (const auto base = base_of(source)) sources.push_back(*base);
    for (const std::string& path :
         source.kind == "file" ? input::with_folders_listed(source.paths) : source.paths)
      files.push_back(path == "-" ? "/dev/stdin" : path);
    for (const char* key : {"model", "weights"}) {
      if (source.options.contains(key)) files.push_back(source.options.at(key));
    }
  }
  // Models are slow to read, and without --force their weights are safe anyway.
  for (std::size_t i = 0, named = files.size(); arguments.force && i < named; ++i)
    std::ranges::move(nn::weight_files_of(files[i]), std::back_inserter(files));
  return files;
}

}  // namespace

void check_nothing_is_lost(const Arguments& arguments, std::span<const SourceSpec> inputs) {
  std::vector<std::string> outputs = arguments.outputs;
  if (const auto path = arguments.value("save-bits")) outputs.push_back(*path);
  if (const auto folder = arguments.value("figures")) {
    // A figure's file may have the name of another output, though neither is there yet.
    const auto would_be_replaced = [&](const std::string& figure) {
      return OutputFile::would_replace(figure) ||
             std::ranges::any_of(arguments.outputs, std::bind_front(is_same_file, figure));
    };
    std::ranges::copy_if(reports::figure_paths_in(*folder, layout_from(arguments).figure_ending()),
                         std::back_inserter(outputs), would_be_replaced);
  }
  const auto nist_folder = arguments.value("nist-folder");
  std::vector<std::string> written = outputs;
  if (nist_folder)
    std::ranges::move(reports::nist_files_in(*nist_folder), std::back_inserter(written));
  if (const auto path = arguments.value("history")) written.push_back(*path);

  std::vector<std::string> taken = files_read(arguments, inputs);
  for (const std::string& output : written) {
    if (std::ranges::any_of(taken,
                            [&](const std::string& path) { return is_same_file(output, path); })) {
      fail("writing '{}' would replace an input or another output; choose another path", output);
    }
    taken.push_back(output);
  }
  if (arguments.force) return;
  std::ranges::for_each(outputs, reports::check_replaceable);
  if (nist_folder) reports::check_nist_folder(*nist_folder);
}

std::vector<SourceSpec> inputs_of(const SweepSettings& settings) {
  std::vector<std::string> named = history::list_checkpoints(settings);
  if (const auto log = history::find_loss_log(named)) named.push_back(*log);
  if (!settings.gate.baseline.empty()) named.push_back(settings.gate.baseline);
  named.append_range(settings.depends_on);
  named.append_range(history::files_behind(settings.command));
  SourceSpec files;
  for (const std::string& name : named) {
    std::error_code ignored;
    files.paths.append_range(std::filesystem::is_directory(name, ignored)
                                 ? history::files_of_checkpoint(name)
                                 : std::vector{name});
  }
  return {files, input_alone(settings.options)};
}

}  // namespace bitassay::request
