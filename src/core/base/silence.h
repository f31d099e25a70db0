#pragma once

#include <functional>
#include <utility>

namespace bitassay {

// While one exists, a pipe, device or command that this thread waits for calls its function now and
// then. The function can throw to end the wait, and the source must not be read again after that.
// It is for one read on any thread, where input::WaitCheck is for the life of a source.
class DuringSilence {
 public:
  explicit DuringSilence(std::function<void()> check)
      : check_(std::move(check)), outer_(std::exchange(current_, this)) {}
  DuringSilence(const DuringSilence&) = delete;
  DuringSilence& operator=(const DuringSilence&) = delete;
  ~DuringSilence() { current_ = outer_; }

  static bool is_watched() { return current_ != nullptr; }
  static void check() {
    if (is_watched()) current_->check_();
  }

 private:
  static inline thread_local const DuringSilence* current_ = nullptr;

  std::function<void()> check_;
  const DuringSilence* outer_;
};

}  // namespace bitassay
