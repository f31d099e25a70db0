// Any file that bitassay loads must then be usable, or give an Error. An input's first line names
// the loader. Checksums are made right first, or nothing would get past them. tests/fuzz/run runs
// it.

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "bitassay/bitassay.h"
#include "commands/entropy/capture.h"
#include "commands/sweep/order.h"
#include "core/base/read_file.h"
#include "core/base/sealed.h"
#include "core/base/sha256.h"
#include "formats/writers.h"
#include "fuzz/fuzz_case.h"
#include "json.h"
#include "network_values.h"
#include "pages/pages.h"
#include "rns_model.h"
#include "support/memory_bytes.h"

namespace {

using namespace bitassay;
using testing::FuzzCase;

// The one file of this process, for loaders that take a path.
std::string scratch_path() {
  return std::filesystem::temp_directory_path() / ("fuzz-" + std::to_string(getpid()));
}

std::string file_with(const std::string& content) {
  std::ofstream(scratch_path(), std::ios::binary) << content;
  return scratch_path();
}

void read_start(Source& source) {
  std::array<std::uint8_t, 256> bytes{};
  source.read(bytes);
}

void mend_checksums(reports::Json& json) {
  if (json.is_structured()) std::ranges::for_each(json, mend_checksums);
  if (json.contains("provenance") && json["provenance"].contains("checksum"))
    json["provenance"]["checksum"] = reports::checksum(json);
}

void draw_latex_figures(const reports::Page& page) {
  for (const reports::Section& section : page.sections) {
    for (const reports::Block& block : section.blocks) {
      if (const auto* figure = std::get_if<reports::Figure>(&block))
        reports::write_latex_figure(reports::arrange(figure->panels(), reports::kHalfWidth), "");
    }
  }
}

void write_every_format(const Contents& contents) {
  std::visit([](const auto& one) { to_table(one); }, contents);
  const auto page = std::visit([](const auto& one) { return reports::page_of(one); }, contents);
  for (const auto write :
       {reports::write_html, reports::write_markdown, reports::write_csv, reports::write_junit})
    write(page);
  for (const auto form : {Layout::Form::kFull, Layout::Form::kCompact, Layout::Form::kWide})
    reports::write_latex(page, {.form = form});
  draw_latex_figures(page);
  std::visit([](const auto& one) { to_json(one); }, contents);
}

// A result file of any command.
void load_result(const FuzzCase& one) {
  std::vector<std::string> repeated_keys;
  reports::Json json;
  try {
    json = reports::parse(one.content, "fuzz", repeated_keys);
  } catch (const reports::Json::exception&) {
    return;
  }
  mend_checksums(json);
  const Contents contents = parse_report(json.dump(), "fuzz");
  write_every_format(contents);
  if (const auto* assessments = std::get_if<std::vector<EntropyAssessment>>(&contents))
    std::ranges::for_each(*assessments, to_nist_json);
  if (const auto* result = std::get_if<Result>(&contents)) {
    if (result->shard) merge({*result});
    to_nist_report(*result);
  }
}

// A model that needs ONNX Runtime is described, and not run.
void load_onnx(const FuzzCase& one) {
  std::array<std::uint64_t, 16> values{};
  generators::network_values(nn::parse_onnx(one.content, "/nowhere/fuzz.onnx"),
                             generators::Latent::kCosine, 1)
      ->read(values);
}

void load_rns(const FuzzCase& one) {
  generators::parse_rns_model(seal("bitassay-rns-model/1", one.content), "fuzz");
}

void load_history(const FuzzCase& one) {
  const History history(file_with(one.content), History::Access::kRead);
  for (const StoredRun& run : history.list()) to_table(history.result(history.find(run.name)));
}

void load_weights(const FuzzCase& one) {
  KeyValues options = one.options;
  options["weights"] = file_with(one.content);
  read_start(*testing::read_content("1\n2\n2\n1\n", options));
}

// The rows that `streams` reads. Only here does an archive come with a path, to list its files.
void load_rows(const FuzzCase& one) {
  const StreamFamily family =
      stream_family({.paths = {file_with(one.content)}, .options = one.options});
  for (const std::uint64_t seed : family.seeds) read_start(*family.open(seed));
}

// The samples that `entropy` reads.
void load_samples(const FuzzCase& one) {
  read_capture({.paths = {file_with(one.content)}, .options = one.options}, CaptureRole::kSamples,
               {}, Catalog::built_in());
}

// A sweep's checkpoints, a path on each line.
void load_names(const FuzzCase& one) {
  std::vector<std::string> paths;
  for (const auto line : std::views::split(one.content, '\n'))
    if (!line.empty()) paths.emplace_back(line.begin(), line.end());
  history::places_of(paths);
}

// Tests the first 256 KiB of a file that the generator with this seed made.
void run_resumable(const std::string& test, int seed) {
  constexpr std::size_t kBytes = 1 << 18;
  std::vector<std::uint8_t> bytes(kBytes);
  open_source("pcg64:seed=" + std::to_string(seed))->read(bytes);
  run(*testing::read_content({bytes.begin(), bytes.end()}),
      {.tests = {test}, .threads = 1, .span = 8 * kBytes, .resume = scratch_path()});
}

// The file of --resume has megabytes, so the content is a list of changes to a real one. The first
// byte picks the test. Each change is a place of three bytes, counted from the start if it is even
// and from the end if not, and then the byte to put there.
//
// The run is resumed on other input, which is refused once the counts are loaded. They are an image
// of memory, and nothing but the checksum keeps a run from using impossible ones.
void load_counts(const FuzzCase& one) {
  constexpr std::array kTests{
      "Collisions", "BirthdaySpacings", "LaggedDifferences", "HammingWeights",
      "Gaps",       "Patterns",         "Remainders",        "Swings"};
  constexpr std::size_t kHashDigits = 64;
  static std::map<std::string, std::string> saved;
  const std::vector<std::uint8_t> bytes(one.content.begin(), one.content.end());
  if (bytes.empty()) return;
  const std::string test = kTests[bytes[0] % kTests.size()];
  if (!saved.contains(test)) {
    std::filesystem::remove(scratch_path());
    run_resumable(test, 1);
    saved[test] = read_file(scratch_path(), 1 << 30);
  }
  const std::string format = saved[test].substr(0, saved[test].find('\n') + 1);
  std::string body = saved[test].substr(format.size() + kHashDigits);
  for (std::size_t i = 1; i + 4 <= bytes.size(); i += 4) {
    const std::size_t place = bytes[i] | bytes[i + 1] << 8 | bytes[i + 2] << 16;
    const std::size_t distance = place / 2 % body.size();
    body[place % 2 == 0 ? distance : body.size() - 1 - distance] = char(bytes[i + 3]);
  }
  file_with(format + sha256_of(body) + body);
  run_resumable(test, 2);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  static const std::map<std::string, void (*)(const FuzzCase&)> kLoaders{
      {"result", load_result},   {"onnx", load_onnx},       {"rns", load_rns},
      {"history", load_history}, {"weights", load_weights}, {"rows", load_rows},
      {"samples", load_samples}, {"names", load_names},     {"counts", load_counts}};
  const FuzzCase one(data, size);
  const auto loader = kLoaders.find(one.kind);
  if (loader == kLoaders.end()) return -1;  // libFuzzer then leaves it out of the corpus.
  loader->second(one);
  return 0;
} catch (const Error&) {
  return 0;
}
