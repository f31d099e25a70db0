#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "core/base/fail.h"
#include "core/base/platform.h"
#include "core/base/silence.h"
#include "input/background_hash.h"
#include "input/byte_stream.h"

namespace bitassay::input {
namespace {

// Past this, hashing in the reader would keep the other cores waiting for a fast battery.
constexpr std::uint64_t kLongFile = 128 << 20;

class FileBytes final : public ByteStream {
 public:
  FileBytes(int descriptor, const std::string& name, Hashing hashing)
      : descriptor_(descriptor), digest_{.path = name, .sha256 = {}} {
    struct stat status{};
    fstat(descriptor, &status);
    info.name = name == "-" ? "standard input" : name;
    info.supply = name != "-" && S_ISREG(status.st_mode) ? Supply::kFile : Supply::kStream;
    if (S_ISFIFO(status.st_mode)) platform::widen_pipe(descriptor);
    may_read_ahead = S_ISFIFO(status.st_mode) || (S_ISREG(status.st_mode) && status.st_size > 0);
    if (info.supply == Supply::kStream) return;
    path = name;
    if (status.st_size > 0) info.size = status.st_size;  // Kernel files claim to be empty.
    if (hashing == Hashing::kOn) hash_.emplace();
  }
  FileBytes(const FileBytes&) = delete;
  FileBytes& operator=(const FileBytes&) = delete;
  ~FileBytes() override { close(descriptor_); }

  std::size_t read_some(std::span<std::uint8_t> out) override {
    const std::size_t count = read_descriptor(descriptor_, out, info.name, check_);
    digest_.size += count;
    ended_ = count == 0;
    if (ended_ && digest_.size < info.size.value_or(0)) fail_as_cut_short();
    if (digest_.size > kLongFile) spare_reader();
    add_to_hash(out.first(count));
    return count;
  }

  // A kernel file gives other bytes when it is read again, as resume_hash() would read it.
  bool suspend_hash(std::uint64_t /*bytes_read*/) override {
    if (!hash_ || !info.size) return false;
    hash_.reset();
    return true;
  }

  // What was read ahead of `bytes` is read again, since the caller may not have kept it.
  void resume_hash(const Sha256& hash, std::uint64_t bytes) override {
    hash_.emplace(hash.fork());
    std::vector<std::uint8_t> piece(std::min<std::uint64_t>(digest_.size - bytes, 1 << 16));
    while (bytes < digest_.size) {
      const std::size_t wanted = std::min<std::uint64_t>(piece.size(), digest_.size - bytes);
      const ssize_t count = TEMP_FAILURE_RETRY(pread(descriptor_, piece.data(), wanted, bytes));
      if (count <= 0) fail_as_cut_short();
      hash_->add(std::span(piece).first(count));
      bytes += count;
    }
    add_to_hash({});
  }

  void spare_reader() override {
    if (hash_) hash_->allow_background();
  }

  [[nodiscard]] std::vector<FileDigest> files() const override {
    return digest_.sha256.empty() ? std::vector<FileDigest>{} : std::vector{digest_};
  }

 private:
  void add_to_hash(std::span<const std::uint8_t> bytes) {
    if (!hash_) return;
    hash_->add(bytes);
    if (!ended_) return;
    digest_.sha256 = hash_->finish();
    hash_.reset();
  }

  [[noreturn]] void fail_as_cut_short() const {
    fail("{} was cut short while it was being read; run again once it is complete", info.name);
  }

  int descriptor_;
  bool ended_ = false;
  WaitCheck check_ = wait_check_of_thread();
  FileDigest digest_;
  std::optional<BackgroundHash> hash_;
};

}  // namespace

WaitCheck& wait_check_of_thread() {
  thread_local WaitCheck check;
  return check;
}

std::size_t read_descriptor(int descriptor, std::span<std::uint8_t> out, const std::string& name,
                            const WaitCheck& check) {
  pollfd awaited{descriptor, POLLIN, 0};
  while ((check || DuringSilence::is_watched()) && TEMP_FAILURE_RETRY(poll(&awaited, 1, 50)) == 0) {
    if (check) check();
    DuringSilence::check();
  }
  const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, out.data(), out.size()));
  if (count < 0 && errno == EISDIR) fail("{0} is a folder; name files in it, as {0}/*.bin", name);
  if (count < 0) fail("cannot read {}: {}", name, std::strerror(errno));
  return count;
}

std::unique_ptr<ByteStream> open_path(const std::string& path, Hashing hashing) {
  const int descriptor = path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                     : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0 && errno == ENOENT) {
    fail("there is no file or generator '{}'; check the path, or see `bitassay list`", path);
  }
  if (descriptor < 0) fail("cannot open {}: {}", path, std::strerror(errno));
  return std::make_unique<FileBytes>(descriptor, path, hashing);
}

FileDigest digest_file(const std::string& path) {
  const auto bytes = open_path(path, Hashing::kOn);
  if (bytes->info.supply != Supply::kFile) fail("{} is not a regular file", path);
  std::vector<std::uint8_t> buffer(1 << 16);
  while (bytes->read_some(buffer) > 0) continue;
  return bytes->files().front();
}

}  // namespace bitassay::input
