#pragma once

#include <bit>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "batteries/extended/battery.h"
#include "batteries/extended/bets.h"
#include "batteries/extended/layout.h"

// A test is a fixed list of probes, each with one p-value. A search runs once, on the start of the
// input. A counter adds up some of the blocks, for as long as the run lasts.
namespace bitassay::extended {

inline constexpr std::uint64_t kBlock = 256 * kKibibyte;
inline constexpr std::uint64_t kHead = 16 * kMebibyte;  // What is kept for the searches.

// Past this a p-value is 0 as a double, and the order of the tests ranks the findings.
inline constexpr double kLowestLogP = -750;

// The other tests see most of the bits of wide words.
inline std::size_t values_to_keep(int word_bits) { return word_bits >= 24 ? 1 << 20 : 1 << 21; }

// For a p-value that holds only at a length fixed beforehand. Half of the rate goes to the
// doublings, and the rest to the ends of all blocks, in shares that add up to 1.
double among_looks(std::uint64_t bits, double log_p);

struct Observation {
  double log_p = 0;
  std::string label = {};     // What was looked at.
  std::string symptom = {};   // What it means if this fails.
  std::string counts = {};    // What was seen. Empty if there was too little to look at.
  bool is_promising = false;  // It deserves more blocks, though its p-value does not show it yet.

  void keep_stronger(Observation other) {
    if (!other.counts.empty() && (counts.empty() || other.log_p < log_p)) *this = std::move(other);
  }
  void transfer(Archive& archive) { archive(log_p, label, symptom, counts, is_promising); }
};

inline Observation observation_of(const Surprise& surprise, std::string label,
                                  std::string symptom) {
  return {surprise.log_p, std::move(label), std::move(symptom), surprise.counts};
}

struct Search {
  std::uint64_t least = 0;  // It runs on the first `most` bits, or on as few as this at the end.
  std::uint64_t most = least;
  // The dearer a search is, the later it is due, so that searches stay a small part of the time.
  std::uint64_t due = 0;
  std::function<Observation(Bytes head)> run;
};

// Which blocks a counter gets in a long run: one in `every`, a power of two. Counters that share
// work have the same phase, and the others are given phases that spread them out.
struct Share {
  std::uint64_t every = 1;
  std::optional<std::uint64_t> phase = std::nullopt;
};

// What a test of bytes is given: the input, or one field of each word. Fields of up to 8 bits are
// joined into bytes, and wider ones each get a little-endian unit.
struct View {
  std::uint64_t number = 0;  // 0 is the input as it is.
  Layout layout = {};
  Field field = {};

  [[nodiscard]] bool is_slice() const { return number > 0; }
  [[nodiscard]] std::string label(const std::string& text) const;
  [[nodiscard]] std::size_t unit() const { return std::bit_ceil(unsigned(field.bits)) / 8; }
  [[nodiscard]] Share share() const { return {(field.is_high ? 128 : 64) * layout.rarity, number}; }
  // The bytes start at bit `offset` of the input.
  [[nodiscard]] std::vector<std::uint8_t> slice(Bytes bytes, std::uint64_t offset) const;
};

// A block's whole bytes, with the work that counters share on them.
class Piece {
 public:
  Piece(const Block& block, Sequence& workspaces)
      : bytes(block.bytes.first(block.size / 8)), offset(block.offset), scratch(workspaces) {}

  Bytes view(const View& view);
  template <class Use>
  auto words(const Layout& layout, Use use) const {
    return with_words(bytes, offset, layout, use);
  }

  const Bytes bytes;
  const std::uint64_t offset;
  Sequence& scratch;  // The thread's.

 private:
  std::map<std::uint64_t, std::vector<std::uint8_t>> sliced_;
};

class Counter {
 public:
  virtual ~Counter() = default;
  // It gets one block at a time, in any order, and nothing that it gives may depend on that order.
  virtual void count(Piece& piece) = 0;
  // All blocks before `bits` have been counted, and no later one.
  virtual void pause(std::uint64_t /*bits*/, bool /*is_end*/) {}
  [[nodiscard]] virtual Observation judge() const = 0;
  virtual void transfer(Archive& archive) = 0;
};

// Whether its end is a copy of something earlier. Such input obeys relations that say nothing of
// its generator, so the searches leave it to the tests of repeats.
bool repeats_itself(Bytes head);

Observation count_once(Counter& counter, Bytes head);

// What a test knows of the run, and the probes that it adds.
struct Probes {
  const Assignment& job;
  const Aids& aids;
  const ValueSample* sample;  // Null or empty where the source has no values.
  std::uint64_t lanes = 1;
  std::vector<Layout> layouts = layouts_for(job.source.info.word_bits);
  std::vector<Layout> narrow_layouts = narrow_layouts_for(job.source.info.word_bits);

  std::vector<Search> searches = {};
  std::vector<std::pair<Share, std::unique_ptr<Counter>>> counters = {};
  std::string lack = {};  // Why it may have nothing to look at, other than a short input.

  template <class Kind, class... Arguments>
  void add(Share share, Arguments&&... arguments) {
    counters.emplace_back(share, std::make_unique<Kind>(std::forward<Arguments>(arguments)...));
  }
  // As a search, which counts the first `bits` as one block.
  template <class Kind, class... Arguments>
  void add_once(std::uint64_t bits, std::uint64_t due, const Arguments&... arguments) {
    searches.push_back({bits, bits, due, [=](Bytes head) {
                          return count_once(*std::make_unique<Kind>(arguments...), head);
                        }});
  }

  [[nodiscard]] bool is_thorough() const { return job.parameters.at("thorough") != 0; }
  [[nodiscard]] std::vector<Layout> all_layouts() const;
  // The wide ones, and a narrow one that the source says it has.
  [[nodiscard]] std::vector<Layout> likely_layouts() const;
  // Those of the greatest width. A word of theirs is every second, fourth or eighth narrower one.
  [[nodiscard]] std::vector<Layout> widest_layouts() const;
  // The highest and the lowest 1, 4 and 8 bits of the words.
  [[nodiscard]] std::vector<View> slices() const;
  // For words that are no whole bytes: each in a unit of its own.
  [[nodiscard]] View unpacked() const;
  // The input, or for such words as many bits at each end as fill a unit.
  [[nodiscard]] std::vector<View> regular_views() const;
};

void add_lattices(Probes& probes);
void add_three_terms(Probes& probes);
void add_bit_complexities(Probes& probes);
void add_large_ranks(Probes& probes);
void add_faults(Probes& probes);
void add_collisions(Probes& probes);
void add_birthday_spacings(Probes& probes);
void add_lagged_differences(Probes& probes);
void add_hamming_weights(Probes& probes);
void add_gaps(Probes& probes);
void add_patterns(Probes& probes);
void add_remainders(Probes& probes);
void add_swings(Probes& probes);
void add_value_dependence(Probes& probes);
void add_critics(Probes& probes);

// Only the values whose bits are in the first `bits`, however far the source has read ahead.
std::span<const std::uint64_t> values_within(const ValueSample* kept, std::uint64_t bits,
                                             int word_bits);

}  // namespace bitassay::extended
