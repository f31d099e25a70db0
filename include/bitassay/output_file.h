#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace bitassay {

// Who may read a file: those whom the umask or the file that it replaces allows, or its owner
// alone.
enum class Readers { kUsual, kOwner };

// A file that appears whole, at commit(), or not at all, in place of whatever was there. A pipe, a
// device or an open descriptor such as /dev/stdout is written directly.
class OutputFile {
 public:
  explicit OutputFile(std::string path, Readers readers = Readers::kUsual);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::span<const std::uint8_t> bytes);
  void write(std::string_view text);
  void commit();

  // Throws if no file could be written at `path`.
  static void check(const std::string& path);
  // Whether writing there would take the place of stored bytes.
  static bool would_replace(const std::string& path);
  // Whether a file of this name is an unfinished one. SIGKILL or a crash can leave one behind on a
  // file system that has no unnamed files, such as NFS.
  static bool is_draft(std::string_view name);

 private:
  void open_draft(unsigned mode);
  [[noreturn]] void fail() const;

  std::string path_;
  std::string target_;  // Empty if it is written directly, or once it is committed.
  std::string draft_;   // Empty while it has no name.
  int descriptor_ = -1;
};

void write_file(const std::string& path, std::string_view text, Readers readers = Readers::kUsual);

// With any folders above it. Throws if it cannot.
void make_folder(const std::string& path);

// For a process about to end on a signal: removes unfinished files, and ends exec: commands. Any
// thread that then touches either waits for ever. Call it from a thread, not from a signal handler.
// Returns whether there was any such file or command.
bool abandon_work();

}  // namespace bitassay
