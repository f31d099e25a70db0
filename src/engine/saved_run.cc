#include "engine/saved_run.h"

#include <algorithm>
#include <filesystem>

#include "core/base/archive.h"
#include "core/base/fail.h"
#include "core/base/read_file.h"
#include "core/base/text.h"
#include "core/settings/table.h"

namespace bitassay::engine {
namespace {

constexpr std::string_view kCountsFormat = "bitassay-counts " BITASSAY_VERSION "\n";
constexpr std::size_t kHashDigits = 64;
constexpr std::size_t kLargestCounts = 1 << 30;
constexpr double kSecondsBetweenSaves = 60;

std::string describe_job(const Settings& settings, const SourceInfo& info) {
  const std::string options = fingerprint(
      {.tests = settings.tests, .parameters = settings.parameters, .hash_all = settings.hash_all});
  return fmt::format("{} as {}, with {}", info.name, info.read_as, options);
}

}  // namespace

SavedRun::SavedRun(const Settings& settings, const SourceInfo& info, StreamTest& test,
                   BitRecord& record)
    : settings_(settings),
      info_(info),
      test_(test),
      record_(record),
      job_(describe_job(settings, info)) {
  OutputFile::check(settings.resume);
}

std::uint64_t SavedRun::restore(Reader& reader, std::vector<std::string>& notes) {
  const std::string& path = settings_.resume;
  if (std::error_code ignored; !std::filesystem::exists(path, ignored)) return 0;
  const std::string content = read_file(path, kLargestCounts);
  const std::string_view body = std::string_view(content).substr(
      std::min(content.size(), kCountsFormat.size() + kHashDigits));
  if (!content.starts_with(fmt::format("{}{}", kCountsFormat, sha256_of(body)))) {
    fail("{} is damaged, or holds no counts that this version saved; give --resume another path",
         path);
  }
  Archive archive(body);
  std::string job;
  std::string counts;
  std::uint64_t bits = 0;
  archive(job, bits, record_, counts);
  if (job != job_) {
    fail("{} is from a run on {}; run that again, or give --resume another path", path, job);
  }
  if (bits > test_.feed().extent.most) {
    fail("{} has the counts of {} already; give a larger --span", path, count_of(bits / 8, "byte"));
  }
  test_.restore(counts);

  if (reader.starts_with(record_.picture())) {
    skip_tested(reader, bits);
  } else if (info_.supply == Supply::kFile || bits % std::max(info_.word_bits, 1) != 0) {
    fail("{} is not the input that {} was saved from; give that, or give --resume another path",
         info_.name, path);
  } else if (!settings_.continues) {
    // The searches have run already, so another generator could pass on these counts.
    fail(
        "{} starts differently from the input that {} was saved from. If it is another generator, "
        "give --resume another path; if it goes on from where that input was left, as a device "
        "does, add --continues",
        info_.name, path);
  } else {
    reader.renumber(bits);
    notes.push_back(fmt::format(
        "The first {} were tested in an earlier run, and this input, which starts differently, was "
        "taken to follow them.",
        count_of(bits / 8, "byte")));
  }
  return bits;
}

void SavedRun::skip_tested(Reader& reader, std::uint64_t bits) const {
  const auto show = [&](std::uint64_t done) {
    if (settings_.on_progress) settings_.on_progress({done, bits});
  };
  if (!reader.skip_to(bits, record_.last_bytes(), show)) {
    fail(
        "{} starts like the input that {} was saved from, and then differs or ends; give that "
        "input, or give --resume another path",
        info_.name, settings_.resume);
  }
}

void SavedRun::save(std::uint64_t bits) {
  Archive archive;
  {
    std::string counts = test_.save();
    archive(job_, bits, record_, counts);
  }
  const std::string body = archive.take();
  OutputFile file(settings_.resume, Readers::kOwner);  // It holds some of the input.
  file.write(fmt::format("{}{}", kCountsFormat, sha256_of(body)));
  file.write(body);
  file.commit();
  since_saved_ = {};
}

void SavedRun::save_if_due(std::uint64_t bits) {
  if (since_saved_.seconds() >= kSecondsBetweenSaves) save(bits);
}

}  // namespace bitassay::engine
