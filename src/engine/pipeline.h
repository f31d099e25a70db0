#pragma once

#include <optional>
#include <span>
#include <string>

#include "bitassay/battery.h"
#include "engine/bit_record.h"
#include "engine/reader.h"
#include "engine/saved_run.h"

namespace bitassay::engine {

// A record of the input from one bit on, which goes as far as any battery has read.
struct Recorder {
  Recorder(const std::string& copy_path, std::uint64_t first) : record(copy_path), next(first) {}

  BitRecord record;
  std::uint64_t next;
  FileHash* file = nullptr;  // Set if the record's hash also stands for the start of a file's.
};

// One battery's place in the pass over the input.
struct Consumer {
  StreamTest* test = nullptr;
  Recorder* recorder = nullptr;
  std::uint64_t end = 0;        // Of the last block that it took.
  std::string sha256 = {};      // Of its recorder's bits up to there.
  bool may_be_stopped = false;  // By Settings::seconds and Settings::should_stop.
  SavedRun* saved = nullptr;
  bool has_failed = false;   // It ended at a look,
  bool was_stopped = false;  // or on request.
};

// Reads in order, counts blocks in parallel, and then adds and hashes them in order. Returns the
// input's length, if its end was reached. A file is read to its end, for its hash, unless much
// of it is left when the run ends early.
std::optional<std::uint64_t> feed_all(Reader& reader, std::span<Consumer> consumers,
                                      std::span<Recorder* const> recorders, const SourceInfo& info,
                                      const Settings& settings);

// Throws if an input of this length is too short for one of them.
void check_enough(std::span<const Consumer> consumers, const SourceInfo& info,
                  std::uint64_t available);

}  // namespace bitassay::engine
