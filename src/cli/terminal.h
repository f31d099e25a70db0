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
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  std::function<void(const Progress&)> callback();

 private:
  using Clock = std::chrono::steady_clock;
  void draw(const Progress& progress);

  Clock::time_point started_ = Clock::now();
  Clock::time_point drawn_ = started_;
};

}  // namespace bitassay::cli
