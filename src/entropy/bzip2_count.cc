// Counts the bits that bzip2 1.0 would write, without writing them. It makes each choice as bzip2
// does, ties included, but only for text of digits and single spaces, which has no run of four.
#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "core/bits/words.h"
#include "entropy/burrows_wheeler.h"
#include "entropy/bzip2_size.h"

namespace bitassay::entropy {
namespace {

constexpr std::size_t kFullBlock = 5 * 100'000 - 19;
constexpr std::size_t kGroup = 50;  // Each so many symbols choose one of the Huffman codes.

// A number for each symbol: two for runs, up to ten for moves to the front, and one for the end.
template <class T>
using BySymbol = std::array<T, 16>;
using CodeLengths = BySymbol<std::int16_t>;

// Move-to-front coding, with each run of the front character as a number in two digits of its own.
std::vector<std::uint8_t> moves_to_front(std::string_view last, std::string_view characters) {
  constexpr std::uint64_t kEachNibble = 0x1111111111111111;
  const auto nibble_of = [](char c) { return std::uint64_t(c == ' ' ? 10 : c - '0'); };
  std::uint64_t list = 0;  // A nibble for each character, the front one lowest.
  for (std::size_t i = 0; i < characters.size(); ++i) list |= nibble_of(characters[i]) << 4 * i;

  // Finding the changes first leaves no branch to mispredict for each character.
  std::vector<std::uint32_t> changes(last.size() + 1);
  std::size_t count = 0;
  char front = characters[0];
  for (std::size_t i = 0; i < last.size(); ++i) {
    changes[count] = std::uint32_t(i);
    count += std::exchange(front, last[i]) != last[i] ? 1 : 0;
  }
  changes[count] = std::uint32_t(last.size());

  std::vector<std::uint8_t> symbols(last.size() + 9);
  std::uint8_t* next = symbols.data();
  for (std::uint32_t i = 0, run_from = 0;; run_from = changes[i++] + 1) {
    // The digits are the bits of one more than the run, from the lowest, without the highest.
    const std::uint64_t run = changes[i] - run_from + 1;
    const int digits = int(std::bit_width(run)) - 1;
    for (int digit = 0; digit < 3; ++digit) next[digit] = run >> digit & 1;
    for (int digit = 3; digit < digits; ++digit) next[digit] = run >> digit & 1;
    next += digits;
    if (i == count) break;
    const std::uint64_t nibble = nibble_of(last[changes[i]]);
    const std::uint64_t differences = list ^ nibble * kEachNibble;
    const int place =
        std::countr_zero((differences - kEachNibble) & ~differences & 8 * kEachNibble) / 4;
    const std::uint64_t moved = (std::uint64_t{16} << 4 * place) - 1;
    list = (list & ~moved) | (list << 4 & moved) | nibble;
    *next++ = std::uint8_t(place + 1);
  }
  *next++ = std::uint8_t(characters.size() + 1);
  symbols.resize(next - symbols.data());
  return symbols;
}

// A binary heap, lightest first, whose ties fall as bzip2's do.
class TreeHeap {
 public:
  struct Tree {
    std::pair<std::uint32_t, int> weight_and_height;
    std::uint32_t symbols;  // A bit for each.
    bool operator<(const Tree& other) const { return weight_and_height < other.weight_and_height; }
  };

  void push(Tree tree) {
    std::size_t at = ++size_;
    for (; at > 1 && tree < heap_[at / 2]; at /= 2) heap_[at] = heap_[at / 2];
    heap_[at] = tree;
  }

  Tree pop() {
    const Tree lightest = heap_[1];
    const Tree sinking = heap_[size_--];
    std::size_t at = 1;
    for (std::size_t child = 2; child <= size_; child *= 2) {
      if (child < size_ && heap_[child + 1] < heap_[child]) ++child;
      if (sinking < heap_[child]) break;
      heap_[std::exchange(at, child)] = heap_[child];
    }
    heap_[at] = sinking;
    return lightest;
  }

 private:
  BySymbol<Tree> heap_{};  // From 1.
  std::size_t size_ = 0;
};

// So few symbols never reach bzip2's limit of 17 bits.
CodeLengths huffman_lengths(const BySymbol<std::uint32_t>& counts, std::size_t alphabet) {
  TreeHeap heap;
  for (std::size_t i = 0; i < alphabet; ++i) heap.push({{std::max(counts[i], 1U), 0}, 1U << i});
  CodeLengths lengths{};
  for (std::size_t trees = alphabet; trees > 1; --trees) {
    const auto [a, a_symbols] = heap.pop();
    const auto [b, b_symbols] = heap.pop();
    heap.push({{a.first + b.first, 1 + std::max(a.second, b.second)}, a_symbols | b_symbols});
    for (std::size_t i = 0; i < alphabet; ++i)
      lengths[i] = std::int16_t(lengths[i] + ((a_symbols | b_symbols) >> i & 1));
  }
  return lengths;
}

// As bzip2 starts: each code gives length 0 to one range of symbols, and 15 to the rest. The ranges
// have about equal counts.
std::vector<CodeLengths> first_codes(const BySymbol<std::uint32_t>& counts, std::size_t alphabet) {
  std::uint32_t left = std::reduce(counts.begin(), counts.end());
  std::vector<CodeLengths> codes(2 +
                                 std::ranges::count_if(std::array{200U, 600U, 1200U, 2400U},
                                                       [&](auto least) { return left >= least; }));
  for (std::size_t part = 0, first = 0; part < codes.size(); ++part) {
    const std::size_t parts_left = codes.size() - part;
    std::size_t end = first;
    std::uint32_t taken = 0;
    while (taken < left / parts_left && end < alphabet) taken += counts[end++];
    if (end > first + 1 && parts_left > 1 && part % 2 == 1) taken -= counts[--end];
    for (std::size_t i = 0; i < alphabet; ++i)
      codes[parts_left - 1][i] = i >= first && i < end ? 0 : 15;
    left -= taken;
    first = end;
  }
  return codes;
}

// A code's number is moved to the front of a list, and its old place is written in unary.
std::uint64_t bits_for_choices(const std::vector<std::uint8_t>& choices) {
  std::array<std::uint8_t, 6> places{0, 1, 2, 3, 4, 5};
  std::uint64_t bits = 0;
  for (const std::uint8_t choice : choices) {
    const std::uint8_t old = places[choice];
    for (std::uint8_t& place : places) place += place < old ? 1 : 0;
    places[choice] = 0;
    bits += old + 1;
  }
  return bits;
}

// Four times over, each group takes its cheapest code, and each code is fitted to its groups.
std::uint64_t bits_for_symbols(const std::vector<std::uint8_t>& symbols, std::size_t alphabet) {
  std::vector<BySymbol<std::int16_t>> groups(divide_up(symbols.size(), kGroup));
  for (std::size_t i = 0; i < symbols.size(); ++i) ++groups[i / kGroup][symbols[i]];
  const auto add = [](const BySymbol<std::int16_t>& group, BySymbol<std::uint32_t>& sums) {
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += group[i];
  };
  BySymbol<std::uint32_t> totals{};
  for (const auto& group : groups) add(group, totals);

  std::vector<CodeLengths> codes = first_codes(totals, alphabet);
  std::vector<BySymbol<std::uint32_t>> counts;
  std::vector<std::uint8_t> choices(groups.size());
  for (int round = 0; round < 4; ++round) {
    counts.assign(codes.size(), {});
    for (std::size_t i = 0; i < groups.size(); ++i) {
      int best = INT_MAX;  // 8 x cost + code, so that ties go to the first code.
      for (std::size_t code = 0; code < codes.size(); ++code)
        best = std::min(best, 8 * std::inner_product(groups[i].begin(), groups[i].end(),
                                                     codes[code].begin(), 0) +
                                  int(code));
      choices[i] = best % 8;
      add(groups[i], counts[choices[i]]);
    }
    for (std::size_t code = 0; code < codes.size(); ++code)
      codes[code] = huffman_lengths(counts[code], alphabet);
  }

  // The number of codes takes 3 bits, and the number of groups 15.
  std::uint64_t bits = 3 + 15 + bits_for_choices(choices);
  for (std::size_t code = 0; code < codes.size(); ++code) {
    const CodeLengths& lengths = codes[code];
    // The first length takes 5 bits, each step up or down 2, and each symbol 1.
    bits += 5 + alphabet;
    for (std::size_t i = 1; i < alphabet; ++i)
      bits += 2 * std::uint64_t(std::abs(lengths[i] - lengths[i - 1]));
    bits += std::inner_product(counts[code].begin(), counts[code].end(), lengths.begin(), 0U);
  }
  return bits;
}

std::uint64_t bits_for_block(std::string_view block) {
  std::string characters = " 0123456789";
  std::erase_if(characters, [&](char c) { return block.find(c) == std::string_view::npos; });
  // A mark, a checksum, a flag, the text's place among its rotations, and a map of the characters.
  const std::uint64_t header = 48 + 32 + 1 + 24 + 16 + (characters.front() == ' ' ? 16 : 0) +
                               (characters.back() != ' ' ? 16 : 0);
  return header + bits_for_symbols(moves_to_front(burrows_wheeler_of_numbers(block), characters),
                                   characters.size() + 2);
}

}  // namespace

std::uint64_t count_bzip2_size_in_decimal(Bytes samples) {
  std::array<std::string, 256> spellings;
  for (std::size_t i = 0; i < spellings.size(); ++i) spellings[i] = std::to_string(i) + "    ";
  std::uint64_t bits = 32 + 48 + 32;  // The stream's header, end mark and checksum.
  std::string text(std::min(4 * samples.size(), kFullBlock) + 16, ' ');
  std::size_t size = 0;
  for (std::size_t i = 0; i < samples.size() || size > 0;) {
    for (char* const out = text.data(); i < samples.size() && size < kFullBlock + 8; ++i) {
      std::memcpy(out + size, spellings[samples[i]].data(), 4);
      size += spellings[samples[i]].size() - (i + 1 < samples.size() ? 3 : 4);
    }
    // A block takes whole runs of equal characters, and the very last character if that is next.
    std::size_t end = std::min(size, kFullBlock);
    while (end < size && text[end] == text[end - 1]) ++end;
    if (end + 1 == size) ++end;
    bits += bits_for_block({text.data(), end});
    size -= end;
    std::memmove(text.data(), text.data() + end, size);
  }
  return divide_up(bits, 8);
}

}  // namespace bitassay::entropy
