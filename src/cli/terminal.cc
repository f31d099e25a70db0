#include "cli/terminal.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>

#include "base/fail.h"
#include "base/text.h"

namespace bitassay::cli {
namespace {

constexpr const char* kClearLine = "\r\x1b[K";

}  // namespace

bool print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) {
    return true;
  }
  if (errno == EPIPE) return false;
  fail("cannot write to standard output: {}", std::strerror(errno));
}

ProgressBar::~ProgressBar() {
  if (drawn_ != started_) std::fputs(kClearLine, stderr);
}

std::function<void(const Progress&)> ProgressBar::callback() {
  if (isatty(STDERR_FILENO) == 0) return nullptr;
  return [this](const Progress& progress) { draw(progress); };
}

void ProgressBar::draw(const Progress& progress) {
  const Clock::time_point now = Clock::now();
  if (now - drawn_ < std::chrono::milliseconds(100)) return;
  drawn_ = now;
  std::string line = with_commas(progress.bits_done) + " bits so far";
  if (progress.bits_in_all) {
    constexpr int kWidth = 40;
    const double done = std::min(1.0, double(progress.bits_done) / double(*progress.bits_in_all));
    const double elapsed = std::chrono::duration<double>(now - started_).count();
    const auto left = std::int64_t(std::ceil(elapsed * (1 - done) / done));
    line = fmt::format("[{:<{}}] {:3.0f}%  {}:{:02} left",
                       std::string(std::size_t(done * kWidth), '#'), kWidth, 100 * done, left / 60,
                       left % 60);
  }
  std::fputs((kClearLine + line).c_str(), stderr);
}

}  // namespace bitassay::cli
