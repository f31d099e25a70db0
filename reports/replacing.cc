#include "replacing.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <filesystem>
#include <fstream>

#include "bitassay/output_file.h"
#include "core/base/fail.h"
#include "formats/writers.h"

namespace bitassay::reports {
namespace {

// How a report starts, and what comes soon after.
struct Signature {
  std::string_view start;
  std::string_view later = {};
};

// None may be removed: reports of every released version are recognised.
constexpr std::array kSignatures{
    Signature{"{\n  \"format\": \"bitassay-"},
    Signature{"<!DOCTYPE html>\n<html lang=\"en\">", "href=\"data:,\">\n<title>bitassay "},
    Signature{"% ", "\n  \\def\\bitassayend{}\n"}, Signature{kFigureSignature},
    Signature{"<?xml ", "?>\n<testsuites name=\"bitassay\" "},
    Signature{"----------", "-\nRESULTS FOR THE UNIFORMITY OF P-VALUES AND THE PROPORTION OF "},
    Signature{R"(<svg xmlns="http://www.w3.org/2000/svg" width=")",
              R"(" font-family="Helvetica, Arial, sans-serif" font-size="11" fill=")"},
    // The first columns of each kind of CSV.
    Signature{"source,test,label,total,passed,pass_rate,"},
    Signature{"source,diagnostic,value,ideal,p_value,"},
    Signature{"source,check,p_value,failed,relation,"},
    Signature{"source,preparation_seconds,bits_per_second"},
    Signature{"checkpoint,iteration,sha256,verdict,"}, Signature{"table,line,name,measure,value"},
    Signature{"# ", kMarkdownSignature},
    // Markdown from before it had a signature.
    Signature{"# bitassay report: ", "\n\n**PASS"}, Signature{"# bitassay report: ", "\n\n**FAIL"},
    Signature{"# bitassay comparison of ", "**\n\n"},
    Signature{"# bitassay sweep of ", "\n| Checkpoint | Score | Verdict |"},
    Signature{"# bitassay windows: ", "**\n\n"}, Signature{"# bitassay training: the ", "**\n\n"},
    Signature{"# bitassay diagnostics\n\n**"},
    Signature{"# bitassay throughput\n\n**Throughput on one core"}};

// The names of the figures in pages/, which are known only once there is a result.
constexpr std::array kFigureNames{"autocorrelation",
                                  "bit-positions",
                                  "bits",
                                  "longest-run",
                                  "share-of-ones",
                                  "clusters",
                                  "complexity-profile",
                                  "confusion",
                                  "distance",
                                  "drift",
                                  "estimates",
                                  "extended-rows",
                                  "gmt-0005-rows",
                                  "ais31-rows",
                                  "ais31-2011-a-rows",
                                  "ais31-2011-b-rows",
                                  "fips140-2-rows",
                                  "fit",
                                  "hamming",
                                  "histogram",
                                  "histograms",
                                  "input-avalanche",
                                  "loss",
                                  "low-bits",
                                  "lot",
                                  "outcome-counts",
                                  "outcome-positions",
                                  "outcome-quantiles",
                                  "outcomes-rows",
                                  "p-values",
                                  "pass-rates",
                                  "positions",
                                  "rows",
                                  "scores",
                                  "seed-avalanche",
                                  "seeds",
                                  "spectrum",
                                  "survival",
                                  "tests",
                                  "throughput",
                                  "trained-critic-rows",
                                  "volleys",
                                  "window-entropy"};

constexpr const char* kNistSummary = "finalAnalysisReport.txt";

void add_if_there(std::vector<std::string>& paths, std::string path) {
  if (OutputFile::would_replace(path)) paths.push_back(std::move(path));
}

// Empty for a disk, which is never a report.
std::string start_of_file(const std::filesystem::path& path) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return {};
  std::string start(std::size_t{1} << 16, 0);
  start.resize(std::ifstream(path, std::ios::binary)
                   .read(start.data(), std::streamsize(start.size()))
                   .gcount());
  return start;
}

bool is_report(const std::filesystem::path& path) {
  const std::string start = start_of_file(path);
  return std::ranges::any_of(kSignatures, [&](const Signature& signature) {
    return start.starts_with(signature.start) && start.find(signature.later) != std::string::npos;
  });
}

bool holds_p_values(const std::filesystem::path& path) {
  const std::string start = start_of_file(path);
  return start.find('\n') == std::string_view("0.123456").size() &&
         start.find_first_not_of("0123456789.\n") == std::string::npos;
}

}  // namespace

void check_replaceable(const std::string& path) {
  if (!OutputFile::would_replace(path) || is_report(path)) return;
  fail(
      "'{}' is there already, and is not a report of bitassay's; choose another path, or give "
      "--force to replace it",
      path);
}

// A list of p-values could as well be a capture of floats, so the summary must vouch for it.
void check_nist_folder(const std::string& folder) {
  const bool is_ours = is_report(std::filesystem::path(folder) / kNistSummary);
  for (const std::string& path : nist_files_in(folder)) {
    if (!is_ours || !holds_p_values(path)) check_replaceable(path);
  }
}

bool is_result_file(const std::string& path) {
  return boost::iends_with(path, ".json") &&
         start_of_file(path).substr(0, 256).contains("\"bitassay-");
}

std::vector<std::string> figure_paths_in(const std::string& folder, std::string_view ending) {
  std::vector<std::string> paths;
  for (const char* name : kFigureNames)
    paths.push_back(fmt::format("{}/{}.{}", folder, name, ending));
  return paths;
}

std::vector<std::string> nist_files_in(const std::string& folder) {
  namespace fs = std::filesystem;
  std::vector<std::string> paths;
  add_if_there(paths, fs::path(folder) / kNistSummary);
  std::error_code ignored;
  for (const fs::path& test : fs::directory_iterator(folder, ignored)) {
    for (const fs::path& file : fs::directory_iterator(test, ignored)) {
      const std::string name = file.filename();
      if (name == "results.txt" || fnmatch("data[1-9]*.txt", name.c_str(), 0) == 0)
        paths.push_back(file);
    }
  }
  return paths;
}

}  // namespace bitassay::reports
