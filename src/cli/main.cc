#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <thread>

#include "bitassay/output_file.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "core/base/platform.h"
#include "core/base/text.h"

namespace {

// A thread of its own takes these signals, clears up, and then lets them end the process as usual.
void clear_up_on_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited{};
    sigaction(signal, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) sigaddset(&signals, signal);  // As under nohup.
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread([signals] {
    int signal = 0;
    do {
      sigwait(&signals, &signal);
    } while (signal == SIGINT && bitassay::cli::StopRequest::make());
    // A `generate` that feeds another run gets SIGTERM when that has read enough, which is no news.
    if (bitassay::abandon_work() || signal == SIGINT)
      std::fputs("\nbitassay: interrupted; no unfinished file was kept\n", stderr);
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
    std::raise(signal);
  }).detach();
  // These would end the process at a failed write, before it could clear up or say why.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

constexpr const char* kOutOfMemory =
    "out of memory; raise the memory limit, or use fewer --threads or a smaller input or --bits";

// The JSON library allocates while it frees a document, where no exception can be caught.
void report_uncaught_lack_of_memory() {
  static const std::terminate_handler kUsual = std::set_terminate([] {
    try {
      if (const auto thrown = std::current_exception()) std::rethrow_exception(thrown);
    } catch (const std::bad_alloc&) {
      bitassay::abandon_work();
      std::fprintf(stderr, "bitassay: %s\n", kOutOfMemory);
      std::_Exit(bitassay::cli::kCouldNotJudge);
    } catch (...) {
      kUsual();
    }
    kUsual();
  });
}

}  // namespace

int main(int argc, char** argv) {
  std::string message;
  try {
    bitassay::platform::spare_address_space();
    clear_up_on_signals();
    report_uncaught_lack_of_memory();
    return bitassay::cli::dispatch(argc, argv);
  } catch (const std::bad_alloc&) {
    message = kOutOfMemory;
  } catch (const std::exception& error) {
    message = bitassay::printable(error.what());
  }
  std::fprintf(stderr, "bitassay: %s\n", message.c_str());
  return bitassay::cli::kCouldNotJudge;
}
