#include <fcntl.h>
#include <malloc.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "core/base/fail.h"
#include "core/base/platform.h"

namespace bitassay::platform {

const char* const kOwnDescriptors = "/proc/self/fd";
const char* const kOwnProgram = "/proc/self/exe";

// Not every file system has them, and naming one takes /proc.
int open_unnamed_file(const std::string& folder, unsigned mode) {
  if (access(kOwnDescriptors, F_OK) != 0) return -1;
  return open(folder.c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
}

bool give_name(int unnamed_file, const std::string& path) {
  return linkat(AT_FDCWD, fmt::format("{}/{}", kOwnDescriptors, unnamed_file).c_str(), AT_FDCWD,
                path.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

bool open_pipe(std::array<int, 2>& ends) { return pipe2(ends.data(), O_CLOEXEC) == 0; }

// A refusal, as for what is no pipe, only leaves it as it was.
void widen_pipe(int descriptor) { fcntl(descriptor, F_SETPIPE_SZ, 1 << 20); }

char** environment() { return environ; }

// glibc has a function for this call only from 2.25 on.
void fill_with_random(std::span<std::byte> out) {
  while (!out.empty()) {
    const auto count = syscall(SYS_getrandom, out.data(), out.size(), 0);
    if (count < 0 && errno != EINTR) fail("getrandom failed: {}", std::strerror(errno));
    if (count > 0) out = out.subspan(count);
  }
}

// Linux refuses a read lease on a file that is open for writing, but lets only the file's owner
// ask.
Writer writer_of(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return Writer::kNone;  // Reading it will say why.
  fcntl(descriptor, F_SETSIG, SIGURG);       // Ignored, where SIGIO would end the process.
  const int refusal = fcntl(descriptor, F_SETLEASE, F_RDLCK) == 0 ? 0 : errno;
  struct statfs system{};
  fstatfs(descriptor, &system);
  close(descriptor);
  // Network file systems refuse in the same way when they merely hold no delegation. These are
  // NFS, SMB2 and CIFS in statfs(2); older kernel headers do not name them all.
  constexpr std::array<std::uint32_t, 3> kRemote{0x6969, 0xFE534D42, 0xFF534D42};
  const bool is_remote = std::ranges::contains(kRemote, std::uint32_t(system.f_type));
  if (refusal == 0) return Writer::kNone;
  return refusal == EAGAIN && !is_remote ? Writer::kPresent : Writer::kCannotTell;
}

std::int64_t modified_ns(const struct stat& status) {
  return status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec;
}

void return_large_blocks() {
  mallopt(M_MMAP_THRESHOLD, 4'000'000);
  mallopt(M_TRIM_THRESHOLD, 12'000'000);
}

void spare_address_space() {
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  // Threads that share an arena wait for each other, so a generous limit keeps many.
  if (limit.rlim_cur != RLIM_INFINITY)
    mallopt(M_ARENA_MAX, int(std::min<rlim_t>(1 + (limit.rlim_cur >> 30), 1'024)));
}

}  // namespace bitassay::platform
