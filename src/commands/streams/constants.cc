#include <fmt/format.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "commands/streams/checks.h"
#include "core/base/text.h"

namespace bitassay::streams {
namespace {

// How one stream's words follow from another's and a constant.
enum class Tie { kXored, kAdded, kNegated };
constexpr std::array kTies{Tie::kXored, Tie::kAdded, Tie::kNegated};

// Words that were cut from longer ones, or from floats, keep a constant difference only roughly.
// A fair word of 16 bits or more comes so near to a given one less than once in 2^7.
constexpr std::uint64_t kSlack = std::uint64_t{1} << 55;
constexpr int kNarrowestWithSlack = 16;
constexpr int kEvidenceWithSlack = 7;
constexpr int kEvidenceWanted = 128;  // In bits, as is kEvidenceWithSlack.

std::uint64_t constant_of(Tie tie, std::uint64_t first, std::uint64_t second) {
  return tie == Tie::kXored ? second ^ first : tie == Tie::kAdded ? second - first : second + first;
}

// For how many of the two streams' first `most` words the tie holds.
template <class First, class Second>
std::uint64_t length_of(Tie tie, std::uint64_t slack, First first, Second second,
                        std::uint64_t most) {
  if (tie == Tie::kXored) slack = 0;
  const std::uint64_t constant = constant_of(tie, first(0), second(0));
  std::uint64_t i = 1;
  while (i < most && constant_of(tie, first(i), second(i)) - constant + slack <= 2 * slack) ++i;
  return i;
}

// The search among words of one form.
struct TieSearch {
  std::uint64_t slack;
  std::uint64_t length;
  double p_value;
  std::vector<std::uint64_t> words = {};  // `length` of each lane.

  [[nodiscard]] bool ties(std::size_t first, std::size_t second) const {
    const auto words_of = [&](std::size_t lane) {
      return [start = &words[lane * length]](std::uint64_t i) { return start[i]; };
    };
    const auto holds = [&](Tie tie) {
      return length_of(tie, slack, words_of(first), words_of(second), length) == length;
    };
    return holds(Tie::kXored) || holds(Tie::kAdded) || holds(Tie::kNegated);
  }
};

// With slack if the streams are long enough for that, and not at all if chance could tie two.
std::optional<TieSearch> plan_search(const WordForm& form, std::uint64_t bits, double looks,
                                     double level) {
  for (const bool has_slack : {true, false}) {
    if (has_slack && form.width < kNarrowestWithSlack) continue;
    const int evidence = has_slack ? kEvidenceWithSlack : form.width;
    const std::uint64_t length =
        std::min(bits / form.width, 1 + divide_up(kEvidenceWanted, evidence));
    const double p_value = std::ldexp(looks, -evidence * (int(length) - 1));
    if (p_value <= level) return TieSearch{has_slack ? kSlack : 0, length, p_value};
  }
  return std::nullopt;
}

struct Explanation {
  Tie tie = Tie::kXored;
  WordForm form;
  bool is_exact = true;
  std::uint64_t constant = 0;
  std::uint64_t words = 0;
};

// The one that holds furthest, and among equals the simplest.
Explanation best_explanation(const ConstantPair& pair, const Lanes& lanes) {
  Explanation best;
  for (const std::uint64_t slack : {std::uint64_t{0}, kSlack}) {
    for (const WordForm& form : forms_for(lanes.info().word_bits)) {
      const std::uint64_t most = lanes.bits_each() / form.width;
      if (most == 0 || (slack != 0 && form.width < kNarrowestWithSlack)) continue;
      const auto first = [&](std::uint64_t i) {
        return form.at(lanes.bytes(pair.first).data(), i);
      };
      const auto second = [&](std::uint64_t i) {
        return form.at(lanes.bytes(pair.second).data(), i);
      };
      for (const Tie tie : kTies) {
        // The first word only gives the constant.
        const std::uint64_t words = length_of(tie, slack, first, second, most);
        if (best.words > 0 && (words - 1) * form.width <= (best.words - 1) * best.form.width)
          continue;
        best = {tie, form, slack == 0, constant_of(tie, first(0), second(0)) >> (64 - form.width),
                words};
      }
    }
  }
  return best;
}

}  // namespace

std::vector<ConstantPair> find_constant_pairs(const Lanes& lanes, std::size_t count, double level) {
  const std::vector<WordForm> forms = forms_for(lanes.info().word_bits);
  const double looks = double(count) * double(count - 1) / 2 * double(forms.size() * kTies.size());
  std::vector<TieSearch> searches;
  for (const WordForm& form : forms) {
    std::optional<TieSearch> search = plan_search(form, lanes.bits_each(), looks, level);
    if (!search) continue;
    for (std::size_t lane = 0; lane < count; ++lane) {
      for (std::uint64_t i = 0; i < search->length; ++i)
        search->words.push_back(form.at(lanes.bytes(lane).data(), i));
    }
    searches.push_back(std::move(*search));
  }
  std::vector<ConstantPair> pairs(count);
  tbb::parallel_for(std::size_t{1}, count, [&](std::size_t second) {
    ConstantPair& pair = pairs[second] = {second, second};
    for (const TieSearch& search : searches) {
      for (std::size_t first = 0; first < pair.first; ++first) {
        if (search.ties(first, second)) pair = {first, second, search.p_value};
      }
    }
  });
  std::erase_if(pairs, [](const ConstantPair& pair) { return pair.first == pair.second; });
  return pairs;
}

StreamFinding explain(const ConstantPair& pair, const Lanes& lanes) {
  const auto [tie, form, is_exact, constant, words] = best_explanation(pair, lanes);
  const auto finding = [&](const char* relation, const std::string& what) {
    const std::uint64_t first = lanes.seed(pair.first);
    const std::uint64_t second = lanes.seed(pair.second);
    return StreamFinding{
        relation,
        {first, second},
        fmt::format("{}s {} and {} {}, in {} {}{}", lanes.noun(), first, second, what,
                    words == lanes.bits_each() / form.width ? "all" : "their first",
                    count_of(words, "word"), form.as_read()),
        pair.p_value};
  };
  if (tie == Tie::kXored) {
    if (constant == 0) return finding("identical", "give identical output");
    if (constant == low_bits(form.width))
      return finding("complemented", "give complemented output");
    return finding(
        "xored", fmt::format("differ by a constant: the second is the first XOR {:#x}", constant));
  }
  const std::string amount =
      fmt::format("{}{:#x} modulo 2^{}", is_exact ? "" : "about ", constant, form.width);
  return tie == Tie::kAdded
             ? finding("added", "differ by a constant: the second is the first plus " + amount)
             : finding("negated", "mirror each other: their sum is " + amount);
}

}  // namespace bitassay::streams
