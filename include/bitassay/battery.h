#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bitassay/result.h"

namespace bitassay {

inline constexpr std::uint64_t kWholeInput = std::numeric_limits<std::uint64_t>::max();

// How much of the start of the input a battery reads, in bits.
struct Extent {
  std::uint64_t least = 0;  // A shorter input is an error.
  std::uint64_t most = kWholeInput;
};

// How the engine is to cut the input for one battery.
struct Feed {
  Extent extent;
  std::uint64_t block_bits = 1 << 20;  // Only the last block is shorter, unless there is a unit.
  // If set, a block holds any whole number of these, and what is left at the end is dropped.
  std::uint64_t unit_bits = 0;
  std::uint64_t first_bit = 0;  // What it skips must fit in its lookbehind, since that is hashed.
  std::size_t lookbehind_bytes = 0;  // How much of what precedes a block comes with it.
  std::uint64_t memory_per_thread = 0;
  std::uint64_t memory_held = 0;
  bool is_serial = false;  // All its work is in add(), so no thread is started for it.
};

// A piece of the input, packed high bit first.
struct Block {
  std::uint64_t offset = 0;  // In bits, from the start of the input.
  std::uint64_t size = 0;
  // From the first byte of the lookbehind to the byte that holds the block's last bit.
  std::span<const std::uint8_t> bytes;
  std::uint64_t start = 0;  // Which bit of `bytes` is the block's first.
};

// What a battery has counted in one block.
struct Counts {
  virtual ~Counts() = default;
};

// One battery's pass over one input. No result may depend on the threads.
class StreamTest {
 public:
  virtual ~StreamTest() = default;

  [[nodiscard]] virtual Feed feed() const = 0;
  // The heavy work. It is called from many threads at once, on blocks in any order.
  [[nodiscard]] virtual std::unique_ptr<Counts> count(const Block& /*block*/) const {
    return nullptr;
  }
  // Called for each block in turn, with what count() gave. Returns whether it wants more.
  virtual bool add(const Block& block, Counts* counts) = 0;
  // For a battery that judges as it reads: the end of a block after `bits` at which it next wants
  // to look. The engine reads no further until look() has returned whether it wants more, and
  // meanwhile no block is being counted.
  [[nodiscard]] virtual std::uint64_t next_look(std::uint64_t /*bits*/) const {
    return kWholeInput;
  }
  virtual bool look(std::uint64_t /*bits*/) { return true; }
  // For Settings::resume: all that it has counted, between two blocks.
  [[nodiscard]] virtual std::string save() { return {}; }
  virtual void restore(std::string_view /*saved*/) {}
  // Fills in the rows and plots. `battery` comes with the bits read, and `run` with its source; any
  // notes and skipped tests go there.
  virtual void judge(BatteryResult& battery, Result& run) = 0;

  // Ends "x is too short: it holds N bits, ", with what is needed and the way out.
  [[nodiscard]] virtual std::string shortage(std::uint64_t available) const;
};

// What one run asks of one battery.
struct Assignment {
  Source& source;                  // Not read yet. The engine reads it.
  Settings settings;               // With `bits` and `sequences` as they are set for this battery.
  Extent extent;                   // What those two ask for, or else all of a file.
  bool beside_sequences = false;   // A battery of sequences runs too.
  std::vector<std::string> tests;  // Those chosen, by their own names.
  std::vector<const TestKind*> kinds;  // Those of them that are in Catalog::tests.
  std::map<std::string, int> parameters;
  bool has_company = false;                 // Any other battery runs too.
  bool has_own_bits = false;                // `bits` was set for this battery alone.
  std::vector<std::string> batteries = {};  // The ids of all that run.
};

struct TestSummary {
  std::string name;
  std::string summary;
};

// A battery's entry in the catalog. Its tests are those of Catalog::tests that name it, and its
// own.
struct Battery {
  std::string id;
  std::string title;
  Decision decision = Decision::kSharedRate;
  bool by_default = false;
  // Without it, the engine cuts sequences and tallies the p-values of each test.
  std::function<std::unique_ptr<StreamTest>(const Assignment&)> start = nullptr;
  std::vector<TestSummary> own_tests = {};  // Chosen as "id/Name".
  std::vector<Parameter> parameters = {};   // Set as "id.name".

  // It runs whenever the whole of that battery does, on this share of the sequences' rate.
  std::string accompanies = {};
  double share = 0;
  bool takes_span = false;  // Settings::span is its extent.
  std::string advice = {};  // A pass without it offers this as the next step.
  // It watches the values behind the bits. By default it runs only if their distribution is stated.
  bool reads_values = false;
};

}  // namespace bitassay
