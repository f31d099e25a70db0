#include "input/input.h"

#include <algorithm>

#include "core/base/fail.h"

namespace bitassay::input {

Input::Input(std::unique_ptr<ByteStream> bytes) : bytes_(std::move(bytes)) {
  info = bytes_->info;
  if (info.size) *info.size *= 8;
}

std::string_view Input::peek(std::size_t count) {
  while (!ended_ && peeked_.size() < used_ + count) {
    const std::size_t held = peeked_.size();
    // It grows in steps, since a short input or a slow pipe may give far less than is asked for.
    peeked_.resize(std::min(used_ + count, held + std::max<std::size_t>(held, 4 << 10)));
    peeked_.resize(held + take(std::span(peeked_).subspan(held)));
  }
  return {reinterpret_cast<const char*>(peeked_.data()) + used_,
          std::min(count, peeked_.size() - used_)};
}

void Input::skip(std::size_t count) {
  used_ += count;
  if (info.size) *info.size -= 8 * count;
}

std::size_t Input::read_some(std::span<std::uint8_t> out) {
  if (used_ == peeked_.size()) {
    // Values are read a few kilobytes at a time, and a system call for each would take longer.
    constexpr std::size_t kReadAhead = 64 << 10;
    if (!bytes_->may_read_ahead || out.size() >= kReadAhead / 2) return take(out);
    peeked_.resize(kReadAhead);
    used_ = kReadAhead;  // So that nothing is left to give if the read throws.
    peeked_.resize(take(peeked_));
    used_ = 0;
  }
  const std::size_t count = std::min(out.size(), peeked_.size() - used_);
  std::copy_n(peeked_.data() + used_, count, out.data());
  used_ += count;
  return count;
}

bool Input::suspend_hash(std::uint64_t bytes_read) {
  return taken_ - (peeked_.size() - used_) == bytes_read && bytes_->suspend_hash(taken_);
}

std::size_t Input::take(std::span<std::uint8_t> out) {
  const std::size_t count = ended_ ? 0 : bytes_->read_some(out);
  taken_ += count;
  ended_ = count == 0;
  return count;
}

std::uint64_t Input::read(std::span<std::uint8_t> out) {
  std::size_t filled = 0;
  while (filled < out.size()) {
    const std::size_t count = read_some(out.subspan(filled));
    if (count == 0) break;
    filled += count;
  }
  return 8 * filled;
}

void check_idle_text(const SourceInfo& info, std::uint64_t idle) {
  constexpr std::uint64_t kLongestIdle = 64 << 20;  // A spreadsheet's million empty rows fit.
  if (info.supply == Supply::kFile || idle <= kLongestIdle) return;
  fail("{} has sent {} MiB of blank lines or comments since its last value; end it with its data",
       info.name, kLongestIdle >> 20);
}

}  // namespace bitassay::input
