#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bitassay/law.h"
#include "bitassay/options.h"

namespace bitassay {

// Decides how many sequences a run takes by default, and whether it reads on to the end.
enum class Supply {
  kFile,       // Finite: all of it.
  kGenerator,  // Endless: 1,000.
  kStream,     // A pipe or a device: up to 1,000.
};

// All that it takes to open a source.
struct SourceSpec {
  std::string kind = "file";            // Or "exec", or a generator's name.
  std::vector<std::string> paths = {};  // The files, read as one stream, or the command.
  KeyValues options = {};
};

// One of several files that are read as one stream.
struct SourcePart {
  std::string name;
  std::optional<std::uint64_t> size;  // As SourceInfo's. It is known once the file has been read.
};

struct SourceInfo {
  std::string name;
  std::string read_as;
  Supply supply = Supply::kGenerator;
  std::optional<std::uint64_t> size = std::nullopt;  // Bits, or values, if known beforehand.
  std::optional<SourceSpec> spec = std::nullopt;     // Set if the catalog opened it.
  std::vector<std::string> notes = {};               // What a reader of the result should know.
  int word_bits = 0;                   // How many bits each value gives. 0 for plain bits.
  std::vector<SourcePart> parts = {};  // Empty for one file, unless it was given as its folder.
};

struct FileDigest {
  std::string path;
  std::uint64_t size = 0;
  std::string sha256;
  bool operator==(const FileDigest&) const = default;
};

struct ValueType {
  int width = 64;  // Floats have 16, 32 or 64.
  bool is_float = false;
  // Integers are equally likely in [0, range) instead, where that is no power of two.
  std::uint64_t range = 0;
  // Floats came from text with only this many significant digits, too few to restore them.
  int digits = 0;
  std::uint64_t first = 0;     // A range is printed as starting here.
  std::size_t block = 0;       // How many values are made together, if that is known.
  std::size_t row_length = 0;  // How many are in each row, if they came from a table.
};

// A source's first values, before any window.
struct ValueSample {
  ValueType type;
  std::vector<std::uint64_t> values;
};

// A stream of T, read in order and never rewound or padded. One thread reads at a time.
template <class T>
class Stream {
 public:
  virtual ~Stream() = default;

  // Fills `out`, or as much of it as is left, and returns how many bits or values that was.
  virtual std::uint64_t read(std::span<T> out) = 0;
  // The files behind it, once it has been read to its end.
  [[nodiscard]] virtual std::vector<FileDigest> files() const { return {}; }
  // Call it before the first read. It keeps up to `count` of the values behind the bits as they are
  // read. The result is null, or stays empty, for a source that has no values.
  virtual const ValueSample* keep_values(std::size_t /*count*/) { return nullptr; }
  // The distribution that was stated for the values behind the bits, or null.
  [[nodiscard]] virtual const Law* law() const { return nullptr; }
  // If there is one, passes those values to `watcher` as they are read. A null watcher ends that.
  virtual void watch(const ValueWatcher& /*watcher*/) {}

  SourceInfo info;
};

// Bits, packed high bit first. Only the last byte of all can be partly filled.
using Source = Stream<std::uint8_t>;

// What a generator that maps each input to its output does to one input.
struct Mapping {
  std::uint64_t last_input = 0;  // Inputs run from 0 to this.
  std::function<std::vector<std::uint64_t>(std::uint64_t input)> apply;
};

// Unsigned integers or IEEE 754 patterns, each in the low `type.width` bits of a word.
class ValueSource : public Stream<std::uint64_t> {
 public:
  // For an error: where the value at `index` in the latest read() came from.
  [[nodiscard]] virtual std::string locate(std::size_t /*index*/) const { return info.name; }

  ValueType type;
  // For a generator's floats. If empty, the user must choose.
  std::string default_window = "paper";
  std::optional<Mapping> mapping;  // Valid as long as the source.
};

// The values as bits. The options are `window` and `bit-order`, as on the command line.
std::unique_ptr<Source> bits_of(std::unique_ptr<ValueSource> values, KeyValues options = {});

// Unbiased bits from values that are meant to follow a distribution, which run() then tests too.
// Integers are the outcomes' numbers, from 0.
std::unique_ptr<Source> bits_under(Law law, std::unique_ptr<ValueSource> values);

// Bytes in memory, which must outlive the source.
std::unique_ptr<Source> source_of_bytes(std::span<const std::uint8_t> bytes);

}  // namespace bitassay
