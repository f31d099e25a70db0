#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "bitassay/source.h"
#include "core/bits/file_hash.h"

namespace bitassay::input {

// Bytes as they arrive. `info.size` counts bytes.
class ByteStream : public FileHash {
 public:
  // Returns 0 only at the end.
  virtual std::size_t read_some(std::span<std::uint8_t> out) = 0;
  // Says that its reader is the slow part of a run, and should be spared what work it can be.
  virtual void spare_reader() {}
  [[nodiscard]] virtual std::vector<FileDigest> files() const { return {}; }

  SourceInfo info;
  std::string path;  // Set if these are a regular file's own bytes.
  // Asking for more than is needed costs no wait, as with a file or a pipe. A device fills it all.
  bool may_read_ahead = false;
};

enum class Hashing { kOff, kOn };

// A file, a pipe, a device, or "-" for standard input.
std::unique_ptr<ByteStream> open_path(const std::string& path, Hashing hashing);

// What a shell command prints. The command is ended when the stream is destroyed.
std::unique_ptr<ByteStream> open_command(const std::string& command);

FileDigest digest_file(const std::string& path);

// A pipe or a command that this thread opens calls this now and then while it is silent. It can
// throw to end the wait.
using WaitCheck = std::function<void()>;
WaitCheck& wait_check_of_thread();

// read(2), retried when interrupted. `name` is for the error.
std::size_t read_descriptor(int descriptor, std::span<std::uint8_t> out, const std::string& name,
                            const WaitCheck& check);

}  // namespace bitassay::input
