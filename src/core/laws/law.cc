#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/base/fail.h"
#include "core/base/text.h"
#include "core/bits/floats.h"
#include "core/bits/window.h"
#include "core/laws/laws.h"

namespace bitassay {
namespace {

void check_outcomes(const ValueSource& values, std::span<const std::uint64_t> outcomes,
                    std::uint64_t last) {
  // Nearly always all are in range, which a loop without a branch shows sooner.
  std::uint64_t borrows = 0;
  for (const std::uint64_t outcome : outcomes) borrows |= outcome | (last - outcome);
  if (borrows >> 63 == 0) return;
  const auto stray =
      std::ranges::find_if(outcomes, [&](std::uint64_t outcome) { return outcome > last; });
  if (stray == outcomes.end()) return;
  fail("{}: {} is not among the outcomes 0 to {}; give the true range of outcomes",
       values.locate(stray - outcomes.begin()), *stray, last);
}

// Gives a caller's values the type that their distribution implies, and throws at one outside it.
class EvenOutcomes final : public Adapter<ValueSource, ValueSource> {
 public:
  EvenOutcomes(std::unique_ptr<ValueSource> values, std::uint64_t last)
      : Adapter(std::move(values)), last_(last) {
    type = {.width = int(std::bit_width(last)), .range = (last & (last + 1)) == 0 ? 0 : last + 1};
  }

  std::uint64_t read(std::span<std::uint64_t> out) override {
    out = out.first(inner().read(out));
    check_outcomes(inner(), out, last_);
    return out.size();
  }

 private:
  std::uint64_t last_;
};

// Scales the weights to add up to 1, or clears them if they are all equal.
void normalise(std::vector<double>& weights) {
  if (weights.empty()) return;
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (!std::isnormal(total) || std::ranges::min(weights) < 0 ||
      std::ranges::max(weights) >= total) {
    fail("the weights cannot be used; give none below 0, and at least two above it");
  }
  if (std::ranges::count(weights, weights[0]) == std::ssize(weights)) weights.clear();
  for (double& weight : weights) weight /= total;
}

void check_law(const Law& law) {
  const auto fits = [&](const auto& list) { return list.empty() || list.size() - 1 == law.last; };
  if (law.last == 0 || !fits(law.labels) || !fits(law.weights))
    fail(
        "a distribution needs at least two outcomes; if it has labels or weights, give one for "
        "each outcome");
  if (law.draws < 1 || law.draws > kMaxDraws || law.draws - 1 > law.last) {
    fail("--draws is {}; give 1 to {}", with_commas(law.draws),
         with_commas(std::min<std::uint64_t>(law.last, kMaxDraws - 1) + 1));
  }
  if ((law.draws > 1 || !law.weights.empty()) && law.last >= kMaxListedOutcomes) {
    fail("draws and weights are for at most {} outcomes; give a narrower --range",
         with_commas(kMaxListedOutcomes));
  }
}

}  // namespace

std::string Law::name_of(std::uint64_t outcome) const {
  return labels.empty() ? fmt::to_string(__int128_t{first} + outcome) : labels[outcome];
}

std::string Law::describe(std::uint64_t from, std::uint64_t to) const {
  if (edges.empty()) {
    return from == to ? "outcome " + name_of(from)
                      : fmt::format("outcomes {} to {}", name_of(from), name_of(to));
  }
  if (from == 0) return to >= last ? "all values" : fmt::format("values below {:.6g}", edges[to]);
  if (to >= last) return fmt::format("values from {:.6g} up", edges[from - 1]);
  return fmt::format("values from {:.6g} to {:.6g}", edges[from - 1], edges[to]);
}

std::unique_ptr<Source> bits_under(Law law, std::unique_ptr<ValueSource> values) {
  if (values->type.is_float == law.distribution.empty()) {
    fail("{} holds {}, and --distribution is {}for floats", values->info.name,
         values->type.is_float ? "floats" : "integers", values->type.is_float ? "needed " : "");
  }
  if (values->type.is_float)
    return laws::float_bits({.distribution = std::move(law.distribution)}, std::move(values));
  check_law(law);
  normalise(law.weights);
  if (law.draws > 1 && !law.weights.empty())
    fail("draws without replacement need equally likely outcomes; leave out --weights or --draws");
  if (law.draws > 1) return laws::draw_bits(std::move(law), std::move(values));
  if (!law.weights.empty()) return laws::weighted_bits(std::move(law), std::move(values));
  values = std::make_unique<EvenOutcomes>(std::move(values), law.last);
  const Window whole{.high = values->type.width - 1};
  return apply_window(std::move(values), whole, std::move(law));
}

namespace laws {

LawBits::LawBits(Law law, std::unique_ptr<ValueSource> values) : Adapter(std::move(values)) {
  law_ = std::move(law);
  info.size.reset();
  read_batch();
}

std::span<std::uint64_t> LawBits::next_batch() {
  if (!std::exchange(is_first_, false)) read_batch();
  return batch_;
}

void LawBits::read_batch() {
  const std::size_t draws = law_->draws;
  batch_.resize(std::max<std::size_t>(2048 / draws / kDrawsAtOnce * kDrawsAtOnce, 4) * draws);
  batch_.resize(inner().read(batch_));
  total_ += batch_.size();
  if (inner().type.is_float) {
    check_finite(inner(), batch_);
  } else {
    check_outcomes(inner(), batch_, law_->last);
  }
  if (total_ % draws != 0) {
    fail(
        "{} holds {}, which is no whole number of draws of {}; look for a short row, or check "
        "--draws",
        info.name, count_of(total_, "value"), draws);
  }
}

}  // namespace laws
}  // namespace bitassay
