#include <fmt/format.h>

#include <array>
#include <bit>

#include "batteries/extended/probe.h"
#include "core/base/text.h"
#include "core/kernels/rare_words.h"

namespace bitassay::extended {
namespace {

constexpr const char* kUnevenPatterns =
    "some patterns of bits are too common, as from a small nonlinear generator or a chaotic map";

// Each value of 16 bits. A generator that gives each equally often in a short period makes their
// counts too even.
class WordCounts final : public Counter {
 public:
  void count(Piece& piece) override {
    std::uint32_t* cells = table_.cells();
    const Bytes bytes = piece.bytes;
    for (std::size_t i = 0; i + 1 < bytes.size(); i += 2)
      ++cells[boost::endian::load_big_u16(&bytes[i])];
    ++blocks_;
  }

  [[nodiscard]] Observation judge() const override {
    Observation seen = observation_of(table_.judge(), "16-bit words", kUnevenPatterns);
    const Evenness evenness = table_.judge_evenness();
    seen.keep_stronger(
        {among(double(blocks_) * double(blocks_ + 1), evenness.log_p), "16-bit words",
         "all values come too nearly equally often, as from a generator with a short period",
         fmt::format("their counts are too even, by {:.1f} standard deviations", evenness.z)});
    seen.log_p = among(2, seen.log_p);
    seen.is_promising = evenness.z > 3.5;
    return seen;
  }

  void transfer(Archive& archive) override { archive(table_, blocks_); }

 private:
  CoinTable table_{16, 16};
  std::uint64_t blocks_ = 0;
};

// Each byte of a view, after the 6 bits before it.
class BytesInContext final : public Counter {
 public:
  explicit BytesInContext(View view) : view_(std::move(view)) {}

  void count(Piece& piece) override {
    const Bytes bytes = piece.view(view_);
    std::uint32_t* cells = table_.cells();
    const std::uint32_t mask = table_.mask();
    for (std::size_t i = 0; i + 1 < bytes.size(); ++i)
      ++cells[boost::endian::load_big_u16(&bytes[i]) & mask];
  }

  [[nodiscard]] Observation judge() const override {
    return observation_of(table_.judge(), view_.label("14 bits"), kUnevenPatterns);
  }
  void transfer(Archive& archive) override { archive(table_); }

 private:
  View view_;
  CoinTable table_{14, 8};
};

// The two bytes at the same place in the next two words after a zero byte, for words of 1, 2, 4 and
// 8 bytes. That is a part of the table of all triples, so many more blocks can be counted in it.
class AfterZeros final : public Counter {
 public:
  void count(Piece& piece) override {
    auto& zeros = piece.scratch.workspace<std::vector<std::uint32_t>>();
    kernels::find_rare_words(piece.bytes, 1, 0xFF, zeros);
    const Bytes bytes = piece.bytes;
    for (std::size_t level = 0; level < tables_.size(); ++level) {
      const std::size_t word = std::size_t{1} << level;
      std::uint32_t* cells = tables_[level].cells();
      std::size_t unread = 0;
      for (const std::size_t zero : zeros) {
        if (zero < unread || zero + 2 * word >= bytes.size()) continue;
        unread = zero + 2 * word + 1;
        // The place in the word takes the room of some of the last byte's bits.
        const std::size_t place = zero & (word - 1);
        const std::size_t last = bytes[zero + 2 * word];
        const std::size_t kept = last >> (2 * place < word ? 0 : level) & 0xFF >> level;
        ++cells[(place << 8 | bytes[zero + word]) << (8 - level) | kept];
      }
    }
  }

  [[nodiscard]] Observation judge() const override {
    Observation seen;
    for (std::size_t level = 0; level < tables_.size(); ++level)
      seen.keep_stronger(observation_of(
          tables_[level].judge(), fmt::format("after a zero byte, in words of {} bits", 8 << level),
          kUnevenPatterns));
    seen.log_p = among(double(tables_.size()), seen.log_p);
    return seen;
  }

  void transfer(Archive& archive) override {
    for (CoinTable& table : tables_) archive(table);
  }

 private:
  std::array<CoinTable, 4> tables_{{{16, 16}, {16, 15}, {16, 14}, {16, 13}}};
};

}  // namespace

void add_patterns(Probes& probes) {
  probes.add<WordCounts>({16});
  probes.add<AfterZeros>({8});
  for (const View& view : probes.slices()) probes.add<BytesInContext>(view.share(), view);
}

}  // namespace bitassay::extended
