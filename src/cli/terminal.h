#pragma once

#include <chrono>
#include <string_view>

#include "bitassay/settings.h"

namespace bitassay::cli {

// Writes to standard output. Returns false if its reader has gone, and throws on any other failure.
bool print(std::string_view text);

// Draws on standard error, if that is a terminal, and leaves nothing behind.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  // Without `in_all` it shows a count of bits. A new stage starts the estimate of time left afresh.
  void show(const std::string& stage, std::uint64_t done, std::optional<std::uint64_t> in_all);
  std::function<void(const Progress&)> callback();

 private:
  using Clock = std::chrono::steady_clock;

  bool on_terminal_;
  bool visible_ = false;
  std::string stage_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point drawn_ = started_;
};

}  // namespace bitassay::cli
