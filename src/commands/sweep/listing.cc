#include "commands/sweep/listing.h"

#include <fnmatch.h>
#include <glob.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "commands/sweep/sampler.h"
#include "core/base/fail.h"
#include "core/base/text.h"
#include "input/byte_stream.h"
#include "learn/nn/onnx.h"

namespace bitassay::history {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDigits = "0123456789";

std::vector<std::string> files_matching(const std::string& pattern, bool with_folders) {
  std::error_code ignored;
  if (!with_folders && fs::is_directory(pattern, ignored))
    fail("{0} is a folder; name the files in it, as '{0}/*.onnx'", pattern);
  if (fs::exists(fs::symlink_status(pattern, ignored)))
    return {pattern};  // The shell has expanded it.
  glob_t found{};
  glob(pattern.c_str(), GLOB_NOSORT | GLOB_TILDE, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  std::erase_if(paths, [&](const std::string& path) {
    return !with_folders && fs::is_directory(path, ignored);
  });
  if (paths.empty())
    fail("no file matches '{}'; check the pattern and the working folder", pattern);
  return paths;
}

// Each number gets its length in front, so that plain order is natural order.
std::string natural_key(const std::string& name) {
  std::string key;
  for (std::size_t i = 0; i < name.size();) {
    const std::size_t end = std::min(name.find_first_not_of(kDigits, i), name.size());
    if (end == i) {
      key += name[i++];
      continue;
    }
    const std::size_t first = std::min(name.find_first_not_of('0', i), end);
    key += fmt::format("{:04}{}", end - first, name.substr(first, end - first));
    i = end;
  }
  return key;
}

// With the home folder in place of a leading ~ or ~user, as glob() has it.
std::string with_home(const std::string& pattern) {
  if (!pattern.starts_with('~')) return pattern;
  const std::string first = pattern.substr(0, pattern.find('/'));
  glob_t found{};
  glob(first.c_str(), GLOB_TILDE, nullptr, &found);
  const std::string home = found.gl_pathc == 1 ? found.gl_pathv[0] : first;
  globfree(&found);
  return home + pattern.substr(first.size());
}

std::string without_dot(const std::string& path) {
  const std::string whole =
      path.size() > 2 && path.ends_with('/') ? path.substr(0, path.size() - 1) : path;
  return whole.size() > 2 && whole.starts_with("./") ? whole.substr(2) : whole;
}

}  // namespace

std::vector<std::string> list_checkpoints(const SweepSettings& settings) {
  std::vector<std::string> names;
  for (const std::string& pattern : settings.patterns) {
    for (const std::string& path : files_matching(pattern, has_sampler(settings)))
      names.push_back(without_dot(path));
  }
  if (names.empty() || names.size() > kMaxCheckpoints) {
    fail("a sweep takes 1 to {} files, not {}; change the pattern", with_commas(kMaxCheckpoints),
         with_commas(names.size()));
  }
  std::ranges::sort(names, naturally_before);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

std::vector<std::string> files_of_checkpoint(const std::string& name) {
  std::error_code error;
  std::vector<std::string> files;
  if (!fs::is_directory(name, error)) {
    files = nn::weight_files_of(name);
    files.insert(files.begin(), name);
    return files;
  }
  for (fs::recursive_directory_iterator entry(name, error), end; entry != end;
       entry.increment(error)) {
    if (std::error_code ignored; entry->is_regular_file(ignored)) files.push_back(entry->path());
  }
  std::ranges::sort(files);
  return files;
}

std::vector<FileDigest> digest_checkpoint(const std::string& name) {
  std::vector<FileDigest> digests;
  for (const std::string& file : files_of_checkpoint(name)) {
    if (std::error_code ignored; !fs::is_regular_file(file, ignored))
      fail("{} is missing, a broken link, or not a regular file; mend or remove it", file);
    digests.push_back(input::digest_file(file));
  }
  return digests;
}

std::vector<std::string> without_weight_files(std::vector<std::string> names) {
  std::error_code ignored;
  std::map<fs::path, std::string> owners;
  for (const std::string& name : names) {
    for (const std::string& weights : nn::weight_files_of(name)) {
      const std::string& owner =
          owners.try_emplace(fs::weakly_canonical(fs::absolute(weights), ignored), name)
              .first->second;
      if (fs::equivalent(owner, name, ignored)) continue;
      fail(
          "{} and {} both keep their weights in {}, which can hold only one's; export each "
          "checkpoint under its final name, or with its weights inside, and link to it instead of "
          "copying it",
          owner, name, weights);
    }
  }
  std::erase_if(names, [&](const std::string& name) {
    return !owners.empty() && owners.contains(fs::weakly_canonical(fs::absolute(name), ignored));
  });
  return names;
}

std::optional<std::string> find_loss_log(std::span<const std::string> names) {
  for (const std::string& name : names) {
    fs::path log = fs::path(name).parent_path() / "loss.csv";
    if (std::error_code ignored; fs::exists(log, ignored)) return log;
  }
  return std::nullopt;
}

Patterns::Patterns(std::span<const std::string> patterns) {
  for (const std::string& pattern : patterns) patterns_.push_back(without_dot(with_home(pattern)));
}

bool Patterns::match(const std::string& name) const {
  return std::ranges::any_of(patterns_, [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), name.c_str(), FNM_PATHNAME | FNM_PERIOD) == 0;
  });
}

bool naturally_before(const std::string& a, const std::string& b) {
  return std::pair(natural_key(a), a) < std::pair(natural_key(b), b);
}

}  // namespace bitassay::history
