#pragma once

#include <cstdint>

#include "core/base/sha256.h"

namespace bitassay {

// The hash that a stream keeps of its file. Where the stream gives the file's own bytes, a reader
// that hashes them anyway can take that work over.
class FileHash {
 public:
  virtual ~FileHash() = default;

  // The caller has had `bytes_read` bytes, and will hash those too. Returns false if the stream
  // must go on with its own hash.
  virtual bool suspend_hash(std::uint64_t /*bytes_read*/) { return false; }
  // `hash` has had the file's first `bytes`.
  virtual void resume_hash(const Sha256& /*hash*/, std::uint64_t /*bytes*/) {}
};

}  // namespace bitassay
