#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace bitassay {

// A file that appears whole, at commit(), or not at all. A pipe or device is written directly.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::span<const std::uint8_t> bytes);
  void write(std::string_view text);
  void commit();

  // Throws if no file could be written at `path`.
  static void check(const std::string& path);
  // Whether a file of this name is an unfinished one, which only SIGKILL or a crash leaves behind.
  static bool is_draft(std::string_view name);

 private:
  [[noreturn]] void fail() const;

  std::string path_;
  std::string target_;
  std::string draft_;
  int descriptor_ = -1;
};

void write_file(const std::string& path, std::string_view text);

// With any folders above it. Throws if it cannot.
void make_folder(const std::string& path);

// For a process about to end on a signal: removes unfinished files, and ends exec: commands. Any
// thread that then touches either waits for ever. Call it from a thread, not from a signal handler.
void abandon_work();

}  // namespace bitassay
