#include "bitassay/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <optional>
#include <random>

#include "core/base/cleanup_list.h"
#include "core/base/fail.h"
#include "core/base/platform.h"

namespace bitassay {
namespace {

namespace fs = std::filesystem;

bool is_pipe_or_device(const std::string& path) {
  std::error_code ignored;
  return fs::is_other(fs::status(path, ignored));
}

// The descriptor that /dev/stdout, /dev/fd/3 or a link to one stands for. Opening such a path anew
// would lose its position, and whether the shell opened it to append.
std::optional<int> descriptor_named(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  for (int i = 0; i < kMostLinks && fs::is_symlink(path, error); ++i) {
    if (fs::equivalent(path.parent_path(), platform::kOwnDescriptors, error))
      return std::stoi(path.filename());
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return std::nullopt;
}

std::string draft_beside(const fs::path& target) {
  return target.parent_path() / fmt::format(".bitassay-{:08x}.part", std::random_device()());
}

}  // namespace

OutputFile::OutputFile(std::string path, Readers readers) : path_(std::move(path)) {
  if (const auto given = descriptor_named(path_); given || is_pipe_or_device(path_)) {
    errno = EBADF;
    if (given && (fcntl(*given, F_GETFL) & O_ACCMODE) == O_RDONLY) fail();
    descriptor_ =
        given ? fcntl(*given, F_DUPFD_CLOEXEC, 0) : open(path_.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ < 0) fail();
    return;
  }
  std::error_code error;
  // This writes through a link.
  const fs::path target = fs::weakly_canonical(fs::absolute(path_, error), error);
  struct stat existing{};
  const bool exists = stat(target.c_str(), &existing) == 0;
  errno = error ? error.value() : EISDIR;
  if (error || !target.has_filename() || S_ISDIR(existing.st_mode)) fail();
  if (exists && access(target.c_str(), W_OK) != 0) fail();
  target_ = target;
  open_draft(readers == Readers::kOwner ? 0600 : exists ? existing.st_mode & 0777 : 0666);
}

// An unnamed file goes with the process, however that ends.
void OutputFile::open_draft(unsigned mode) {
  descriptor_ = platform::open_unnamed_file(fs::path(target_).parent_path(), mode);
  if (descriptor_ >= 0) return;
  const std::string draft = draft_beside(target_);
  CleanupList cleanup;
  descriptor_ = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (descriptor_ < 0) fail();
  draft_ = draft;
  cleanup.add(this, [draft] { unlink(draft.c_str()); });
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (draft_.empty()) return;
  unlink(draft_.c_str());
  CleanupList().remove(this);
}

void OutputFile::write(std::span<const std::uint8_t> bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) bytes = bytes.subspan(written);
  }
}

void OutputFile::write(std::string_view text) {
  write({reinterpret_cast<const std::uint8_t*>(text.data()), text.size()});
}

void OutputFile::commit() {
  if (target_.empty()) return;
  if (fsync(descriptor_) != 0) fail();
  CleanupList cleanup;
  // A link cannot replace a file, so then it is named as a draft for the moment before the rename.
  if (draft_.empty() && !platform::give_name(descriptor_, target_)) {
    const std::string draft = draft_beside(target_);
    if (!platform::give_name(descriptor_, draft)) fail();
    draft_ = draft;
  }
  if (!draft_.empty() && rename(draft_.c_str(), target_.c_str()) != 0) fail();
  cleanup.remove(this);
  draft_.clear();
  target_.clear();
}

void OutputFile::check(const std::string& path) {
  if (!is_pipe_or_device(path)) const OutputFile trial(path);  // Opening a pipe would end it.
}

bool OutputFile::would_replace(const std::string& path) {
  struct stat existing{};
  return !descriptor_named(path) && stat(path.c_str(), &existing) == 0 &&
         (S_ISBLK(existing.st_mode) || (S_ISREG(existing.st_mode) && existing.st_size > 0));
}

bool OutputFile::is_draft(std::string_view name) {
  return name.starts_with(".bitassay-") && name.ends_with(".part");
}

void write_file(const std::string& path, std::string_view text, Readers readers) {
  OutputFile file(path, readers);
  file.write(text);
  file.commit();
}

void make_folder(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) fail("cannot use '{}' as a folder: {}; choose another path", path, error.message());
}

void OutputFile::fail() const {
  bitassay::fail("cannot write '{}': {}; choose another path", path_, std::strerror(errno));
}

}  // namespace bitassay
