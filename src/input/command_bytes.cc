#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <thread>

#include "core/base/cleanup_list.h"
#include "core/base/fail.h"
#include "core/base/platform.h"
#include "input/byte_stream.h"

namespace bitassay::input {
namespace {

// In a process group of its own, so that a whole pipeline can be ended, and with signals as a shell
// would leave them.
int spawn(const std::string& command, int output, pid_t& child) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  std::array<std::string, 3> words{"sh", "-c", command};
  const std::array<char*, 4> arguments{words[0].data(), words[1].data(), words[2].data(), nullptr};
  const int error = posix_spawn(&child, "/bin/sh", &actions, &attributes, arguments.data(),
                                platform::environment());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

class CommandBytes final : public ByteStream {
 public:
  explicit CommandBytes(const std::string& command) {
    info.name = "exec:" + command;
    info.supply = Supply::kStream;
    std::array<int, 2> ends{};
    if (!platform::open_pipe(ends)) fail("cannot run {}: {}", command, std::strerror(errno));
    descriptor_ = ends[0];
    platform::widen_pipe(descriptor_);
    CleanupList cleanup;
    const int error = spawn(command, ends[1], child_);
    close(ends[1]);
    if (error != 0) {
      close(descriptor_);
      fail("cannot run {}: {}", command, std::strerror(error));
    }
    cleanup.add(this, [this] { end_group(); });
  }
  CommandBytes(const CommandBytes&) = delete;
  CommandBytes& operator=(const CommandBytes&) = delete;

  // Asks first and closes the pipe last, so that the command sees no broken pipe to complain of.
  ~CommandBytes() override {
    end_group();
    CleanupList().remove(this);
    waitpid(child_, nullptr, 0);
    close(descriptor_);
  }

  std::size_t read_some(std::span<std::uint8_t> out) override {
    const std::size_t count = read_descriptor(descriptor_, out, info.name, check_);
    if (count > 0) return count;
    while (check_ && wait_for_end(WNOHANG).si_pid == 0) {
      check_();
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    const siginfo_t end = wait_for_end(0);
    if (end.si_code == CLD_EXITED && end.si_status == 0) return 0;
    fail("{} failed: it {} {}; run the command on its own to see why", info.name,
         end.si_code == CLD_EXITED ? "exited with status" : "was ended by signal", end.si_status);
  }

 private:
  // The command has a second to clear up, and nothing that it started outlives it.
  void end_group() const {
    kill(-child_, SIGTERM);
    for (int waited = 0; waited < 1'000 && wait_for_end(WNOHANG).si_pid == 0; ++waited) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    kill(-child_, SIGKILL);
  }

  // Leaves the child unreaped, so that its number cannot pass to another process.
  [[nodiscard]] siginfo_t wait_for_end(int flags) const {
    siginfo_t end{};
    TEMP_FAILURE_RETRY(waitid(P_PID, child_, &end, WEXITED | WNOWAIT | flags));
    return end;
  }

  WaitCheck check_ = wait_check_of_thread();
  int descriptor_ = -1;
  pid_t child_ = 0;
};

}  // namespace

std::unique_ptr<ByteStream> open_command(const std::string& command) {
  return std::make_unique<CommandBytes>(command);
}

}  // namespace bitassay::input
