#include "cli/terminal.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <utility>

#include "core/base/fail.h"
#include "core/base/text.h"

namespace bitassay::cli {
namespace {

constexpr const char* kClearLine = "\r\x1b[K";

enum class Stop { kNotPolled, kPolled, kRequested };
std::atomic<Stop> stop_state = Stop::kNotPolled;

}  // namespace

bool print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) {
    return true;
  }
  if (errno == EPIPE) return false;
  fail("cannot write to standard output: {}", std::strerror(errno));
}

ProgressBar::ProgressBar() : on_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (visible_) std::fputs(kClearLine, stderr);
}

std::function<void(const Progress&)> ProgressBar::callback() {
  return [this](const Progress& progress) { show("", progress.bits_done, progress.bits_in_all); };
}

std::function<void(const Progress&)> ProgressBar::callback_with_looks() {
  return [this](const Progress& progress) {
    if (progress.look.empty()) return show("", progress.bits_done, progress.bits_in_all);
    std::fprintf(stderr, "%s%s\n", std::exchange(visible_, false) ? kClearLine : "",
                 progress.look.c_str());
  };
}

void ProgressBar::show(const std::string& stage, std::uint64_t done,
                       std::optional<std::uint64_t> in_all) {
  if (!on_terminal_) return;
  const Clock::time_point now = Clock::now();
  if (std::exchange(stage_, stage) != stage) started_ = now;
  if (now - drawn_ < std::chrono::milliseconds(100) || done == 0) return;
  drawn_ = now;
  visible_ = true;
  std::string line = with_commas(done) + " bits so far";
  if (in_all) {
    constexpr int kWidth = 40;
    const double share = std::min(1.0, double(done) / double(*in_all));
    const double elapsed = std::chrono::duration<double>(now - started_).count();
    const auto left = std::int64_t(std::ceil(elapsed * (1 - share) / share));
    line = fmt::format("[{:<{}}] {:3.0f}%  {}:{:02} left  {}",
                       std::string(std::size_t(share * kWidth), '#'), kWidth, 100 * share,
                       left / 60, left % 60, stage);
  }
  std::fputs((kClearLine + line).c_str(), stderr);
}

StopRequest::~StopRequest() { stop_state = Stop::kNotPolled; }

bool StopRequest::was_made() {
  Stop found = Stop::kNotPolled;
  stop_state.compare_exchange_strong(found, Stop::kPolled);
  return found == Stop::kRequested;
}

bool StopRequest::make() {
  Stop polled = Stop::kPolled;
  return stop_state.compare_exchange_strong(polled, Stop::kRequested);
}

}  // namespace bitassay::cli
