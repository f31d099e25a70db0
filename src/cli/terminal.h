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
  // The same, and each look gets a line of its own, on a terminal or not.
  std::function<void(const Progress&)> callback_with_looks();

 private:
  using Clock = std::chrono::steady_clock;

  bool on_terminal_;
  bool visible_ = false;
  std::string stage_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point drawn_ = started_;
};

// Lets Ctrl-C end a run with its result so far. While one exists, and once the run has called
// was_made(), the first Ctrl-C only makes that return true. A second ends the process.
class StopRequest {
 public:
  StopRequest() = default;
  StopRequest(const StopRequest&) = delete;
  StopRequest& operator=(const StopRequest&) = delete;
  ~StopRequest();

  static bool was_made();
  // For the thread that takes signals. Returns whether a run will now end by itself.
  static bool make();
};

}  // namespace bitassay::cli
