// Read in a circle, the text is a row of words that each end in a space. Only the rotations that
// start a word are sorted. Any other starts with the end of a word, and those with the same ending
// stand in the order of the words after them.
#include "entropy/burrows_wheeler.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "core/bits/bit_writer.h"
#include "entropy/key_sort.h"
#include "entropy/suffix_array.h"

namespace bitassay::entropy {
namespace {

struct Words {
  std::vector<std::uint16_t> ranks;
  std::vector<std::pair<std::string, std::uint32_t>> by_rank;  // Each with its count.
};

Words words_of(std::string_view text) {
  // A word's code is a 1 followed by its digits. The word that joins the text's two ends can be
  // longer, and has the code 0.
  const std::size_t first_space = text.find(' ');
  const std::string joined =
      std::string(text.substr(text.rfind(' ') + 1)).append(text, 0, first_space + 1);
  std::vector<std::uint16_t> codes(text.size() / 2 + 3);
  std::size_t count = 1;
  std::uint32_t code = 1;
  for (const char c : text.substr(first_space + 1)) {
    const std::uint32_t is_digit = c == ' ' ? 0 : 1;
    codes[count] = std::uint16_t(code);
    count += 1 - is_digit;
    code = 1 + ((10 * code + c - '1') & -is_digit);
  }
  codes.resize(count);

  std::vector<std::uint32_t> counts(2000);
  for (const std::uint16_t word : codes) ++counts[word];
  std::multimap<std::string, std::size_t> spellings;
  for (std::size_t word = 0; word < counts.size(); ++word) {
    if (counts[word] > 0)
      spellings.emplace(word == 0 ? joined : std::to_string(word).substr(1) + ' ', word);
  }
  Words words{std::move(codes), {}};
  std::vector<std::uint16_t> rank_of(counts.size());
  for (const auto& [spelling, word] : spellings) {
    if (words.by_rank.empty() || words.by_rank.back().first != spelling)
      words.by_rank.emplace_back(spelling, 0);
    words.by_rank.back().second += counts[word];
    rank_of[word] = std::uint16_t(words.by_rank.size() - 1);
  }
  for (std::uint16_t& word : words.ranks) word = rank_of[word];
  return words;
}

// Of two candidates, a mismatch rules out the greater and all that start within its match.
std::size_t least_rotation(std::span<const std::uint16_t> text) {
  const std::size_t n = text.size();
  const auto at = [&](std::size_t i) { return text[i < n ? i : i - n]; };
  std::size_t best = 0;
  for (std::size_t rival = 1, matched = 0; rival < n && matched < n;) {
    if (at(best + matched) == at(rival + matched)) {
      ++matched;
    } else if (at(best + matched) < at(rival + matched)) {
      rival += std::exchange(matched, 0) + 1;
    } else {
      best = std::max(best + std::exchange(matched, 0) + 1, rival);
      rival = best + 1;
    }
  }
  return best;
}

// Starting from the least rotation, the suffixes are in the order of the rotations.
std::vector<std::int32_t> sort_rotations(Words& words) {
  std::vector<std::uint16_t>& ranks = words.ranks;
  std::ranges::rotate(ranks, ranks.begin() + std::ptrdiff_t(least_rotation(ranks)));
  const auto width = std::uint32_t(std::bit_width((words.by_rank.size() - 1) | 1));
  std::vector<std::uint64_t> storage(ranks.size() * width / 64 + 3);
  BitWriter writer{reinterpret_cast<std::uint8_t*>(storage.data())};
  std::vector<std::uint64_t> starts(ranks.size());
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    writer.put(ranks[i], int(width));
    starts[i] = i * width;
  }
  BitVector bits;
  bits.adopt(std::move(storage), ranks.size() * width);
  if (!sort_by_keys(bits.view(), starts))
    return suffix_array<std::uint16_t>(ranks, words.by_rank.size());
  std::vector<std::int32_t> order(starts.size());
  std::ranges::transform(starts, order.begin(),
                         [by = Divisor(width)](std::uint64_t start) { return by.divide(start); });
  return order;
}

// For a last block so short that it lies within one number.
std::string burrows_wheeler_of_digits(std::string_view digits) {
  std::vector<std::string> rotations;
  for (std::size_t i = 0; i < digits.size(); ++i)
    rotations.push_back(std::string(digits.substr(i)).append(digits, 0, i));
  std::ranges::sort(rotations);
  std::string last;
  for (const std::string& rotation : rotations) last += rotation.back();
  return last;
}

}  // namespace

std::string burrows_wheeler_of_numbers(std::string_view text) {
  if (text.find(' ') == std::string_view::npos) return burrows_wheeler_of_digits(text);
  Words words = words_of(text);

  // Each ending's rotations stand together. A whole word's have a space before them.
  std::map<std::string_view, std::uint32_t> next_of_ending;
  for (const auto& [word, count] : words.by_rank) {
    for (std::size_t i = 0; i < word.size(); ++i)
      next_of_ending[std::string_view(word).substr(i)] += count;
  }
  std::uint32_t total = 0;
  for (auto& [ending, next] : next_of_ending) total += std::exchange(next, total);
  std::vector<std::vector<std::pair<std::uint32_t*, char>>> endings;
  for (const auto& [word, count] : words.by_rank) {
    endings.emplace_back();
    for (std::size_t i = 0; i < word.size(); ++i)
      endings.back().emplace_back(&next_of_ending[std::string_view(word).substr(i)],
                                  i == 0 ? ' ' : word[i - 1]);
  }

  std::vector<std::int32_t> before = sort_rotations(words);
  for (std::int32_t& word : before) word = words.ranks[(word == 0 ? before.size() : word) - 1];
  std::string last(text.size(), ' ');
  char* const out = last.data();
  for (const std::int32_t word : before) {
    for (const auto& [next, character] : endings[word]) out[(*next)++] = character;
  }
  return last;
}

}  // namespace bitassay::entropy
