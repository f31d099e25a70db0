#pragma once

#include <sys/stat.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

// All that bitassay needs beyond POSIX. platform_linux.cc is the only implementation so far.
namespace bitassay::platform {

// Holds a link for each open descriptor of this process.
extern const char* const kOwnDescriptors;

// A link to this program's file.
extern const char* const kOwnProgram;

// A file in `folder` that goes with the process unless it gets a name; -1 where there are none.
int open_unnamed_file(const std::string& folder, unsigned mode);
bool give_name(int unnamed_file, const std::string& path);

// Neither end passes to a program that another thread starts meanwhile. Failure sets errno.
bool open_pipe(std::array<int, 2>& ends);
// Asks for a larger buffer, so that the two ends wait for each other less often.
void widen_pipe(int descriptor);
char** environment();

void fill_with_random(std::span<std::byte> out);

// Whether some process has the file open for writing.
enum class Writer { kNone, kPresent, kCannotTell };
Writer writer_of(const std::string& path);
std::int64_t modified_ns(const struct stat& status);

// From now on, freed arrays of megabytes go back to the system at once.
void return_large_blocks();
// Under `ulimit -v`, keeps each new thread from reserving 64 MiB of addresses for its allocations.
void spare_address_space();

}  // namespace bitassay::platform
