#include "batteries/outcomes/battery.h"

#include <fmt/format.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <utility>

#include "batteries/outcomes/check.h"
#include "core/base/fail.h"
#include "core/base/text.h"

namespace bitassay::outcomes {

Game::Game(const Law& stated)
    : law(stated),
      shift(law.last < kMaxListedOutcomes ? 0 : int(std::bit_width(law.last)) - 16),
      cells(cells_of(law, shift)),
      symbols(cells.merged(kMostSymbols)),
      is_even(law.weights.empty() && cells.chances.back() == cells.chances.front()),
      counts(cells.size()) {}

namespace {

constexpr std::uint64_t kFewestTrials = 20;
constexpr std::size_t kPieceValues = 240 * 256;  // Whole hands of 2, 3, 5 and 16.
constexpr std::string_view kDistinct = "Distinct";

struct OutcomeTest {
  const char* name;
  const char* summary;
  CheckPointer (*make)(const Game&);
};

constexpr auto kOutcomeTests = std::to_array<OutcomeTest>({
    {kDistinct.data(), "draws: that none repeats a value", nullptr},
    {"Counts", "how often each outcome comes", counts},
    {"Fit", "the distribution function, by Kolmogorov and Smirnov", fit},
    {"Tails", "floats: the far tails, out to the least and greatest value", tails},
    {"Pairs", "each pair of consecutive outcomes", pairs},
    {"Triples", "each triple of consecutive outcomes", triples},
    {"Correlation", "serial correlation, at lags 1 to 8", correlation},
    {"Runs", "runs high and low, runs up and down, and immediate repeats", runs},
    {"Gaps", "the waits for an outcome", gaps},
    {"Poker", "the kinds of hands of five", poker},
    {"Coupons", "the waits until every outcome has come", coupons},
    {"Positions", "draws: each value in each position", positions},
    {"Together", "draws: pairs of values that come together", together},
    {"Overlap", "draws: the values shared with the draw before", overlap},
    {"Duplicates", "draws: whole draws that come again", duplicates},
    {"FixedPoints", "shuffles: the cards that stay in place", fixed_points},
    {"Cycles", "shuffles: the number of cycles", cycles},
    {"Rising", "shuffles: rising sequences and ascending runs", rising_sequences},
});

// Finds the draws that repeat a value, which the other tests cannot take.
class RepeatFinder {
 public:
  explicit RepeatFinder(const Game& game)
      : game_(game), latest_draw_(game.has_draws() ? game.cells.size() : 0) {}

  // Moves the draws with no repeated value to the front, and returns them.
  std::span<std::uint32_t> drop_faulty(std::span<std::uint32_t> cells) {
    const std::size_t size = game_.law.draws;
    std::uint64_t* latest = latest_draw_.data();
    std::size_t kept = 0;
    for (std::size_t start = 0; start < cells.size(); start += size) {
      const auto draw = cells.subspan(start, size);
      const std::uint64_t number = ++draws_;
      const auto twice = std::ranges::find_if(draw, [&](std::uint32_t value) {
        return std::exchange(latest[value], number) == number;
      });
      if (twice == draw.end()) {
        if (kept < start) std::ranges::copy(draw, &cells[kept]);
        kept += size;
      } else if (faulty_++ == 0) {
        first_fault_ = fmt::format("draw {} has {} twice", with_commas(number),
                                   game_.cells.name(*twice, game_.law));
      }
    }
    return cells.first(kept);
  }

  [[nodiscard]] bool found_any() const { return faulty_ > 0; }
  [[nodiscard]] TestResult result() const {
    return {
        found_any() ? -HUGE_VAL : 0, first_fault_,
        fmt::format("a value repeats in {} of {}", with_commas(faulty_), count_of(draws_, "draw"))};
  }

 private:
  const Game& game_;
  std::vector<std::uint64_t> latest_draw_;  // The last draw to hold each value, from 1.
  std::uint64_t draws_ = 0;
  std::uint64_t faulty_ = 0;
  std::string first_fault_;
};

// It gets the values through Source::watch() while their bits are read, and ignores the blocks of
// bits.
class Outcomes final : public StreamTest {
 public:
  explicit Outcomes(const Assignment& job)
      : source_(job.source),
        extent_(job.extent),
        tests_(job.tests),
        game_(*job.source.law()),
        repeats_(game_),
        piece_size_(kPieceValues / game_.law.draws * game_.law.draws) {
    for (const OutcomeTest& test : kOutcomeTests) {
      if (test.make == nullptr || !std::ranges::contains(tests_, test.name)) continue;
      if (CheckPointer check = test.make(game_)) checks_.emplace_back(test.name, std::move(check));
    }
    if (checks_.empty() && !(game_.has_draws() && std::ranges::contains(tests_, kDistinct))) {
      fail("outcomes/{} does not apply to {}, which is read as {}; give --tests outcomes",
           tests_.front(), source_.info.name, source_.info.read_as);
    }
    source_.watch([this](const ValueBatch& batch) { take(batch); });
  }
  Outcomes(const Outcomes&) = delete;
  Outcomes& operator=(const Outcomes&) = delete;
  ~Outcomes() override { source_.watch(nullptr); }

  [[nodiscard]] Feed feed() const override {
    return {.extent = extent_, .block_bits = 1 << 18, .memory_per_thread = 1 << 20};
  }

  bool add(const Block& /*block*/, Counts* /*counts*/) override {
    has_threads_ = true;
    return true;
  }

  void judge(BatteryResult& battery, Result& run) override {
    count_piece();
    if (game_.has_draws() && (repeats_.found_any() || std::ranges::contains(tests_, kDistinct)) &&
        (repeats_.found_any() || game_.trials >= kFewestTrials))
      battery.rows.push_back(row_of(kDistinct, "", repeats_.result()));
    battery.tests.clear();  // It lists only those that apply to these values.
    if (!battery.rows.empty()) battery.tests.push_back(fmt::format("outcomes/{}", kDistinct));
    for (const auto& [name, check] : checks_) {
      battery.tests.push_back(fmt::format("outcomes/{}", name));
      Sheet sheet;
      if (game_.trials >= kFewestTrials) check->judge(sheet);
      for (const auto& [label, result] : sheet.rows)
        battery.rows.push_back(row_of(name, label, result));
      battery.plots.append_range(sheet.plots);
      if (!sheet.rows.empty()) continue;
      run.skipped.push_back({battery.tests.back(),
                             fmt::format("needs more than {}", count_of(game_.trials, trial()))});
    }
    note_wrong_counts(battery.rows, run.settings.false_alarm_rate);
    if (game_.trials < kFewestTrials) return;
    battery.remark = fmt::format("{}, {}", count_of(game_.trials, trial()),
                                 describe_power(run.settings.false_alarm_rate));
  }

 private:
  void take(const ValueBatch& batch) {
    if (batch.first_bit >= extent_.most) return;
    for (std::size_t done = 0; done < batch.outcomes.size();) {
      const std::size_t held = cells_.size();
      const std::size_t size = std::min(batch.outcomes.size() - done, piece_size_ - held);
      cells_.resize(held + size);
      std::ranges::transform(
          batch.outcomes.subspan(done, size), &cells_[held],
          [shift = game_.shift](std::uint64_t outcome) { return std::uint32_t(outcome >> shift); });
      if (!batch.floats.empty()) floats_.append_range(batch.floats.subspan(done, size));
      done += size;
      if (cells_.size() == piece_size_) count_piece();
    }
  }

  void count_piece() {
    Piece piece{game_.has_draws() ? repeats_.drop_faulty(cells_) : std::span(cells_), floats_};
    piece.is_first = game_.trials == 0;
    if (!game_.has_draws()) piece.symbols = make_symbols();
    const auto count = [&](std::size_t i) {
      if (i < checks_.size()) return checks_[i].second->add(piece);
      if (game_.is_shuffle()) return;
      std::uint64_t* counts = game_.counts.data();
      for (const std::uint32_t cell : piece.cells) ++counts[cell];
    };
    const std::size_t jobs = piece.cells.empty() ? 0 : checks_.size() + 1;
    if (has_threads_) {
      tbb::this_task_arena::isolate(
          [&] { tbb::parallel_for(std::size_t{0}, jobs, count, tbb::simple_partitioner()); });
    } else {
      for (std::size_t i = 0; i < jobs; ++i) count(i);
    }
    game_.trials += piece.cells.size() / game_.law.draws;
    cells_.clear();
    floats_.clear();
  }

  const std::uint8_t* make_symbols() {
    std::copy_n(symbols_.end() - 2 * kLookbehind, kLookbehind, lookbehind_.begin());
    symbols_.resize(cells_.size() + 2 * kLookbehind);
    std::ranges::copy(lookbehind_, symbols_.begin());
    std::uint8_t* symbols = &symbols_[kLookbehind];
    if (game_.cells.size() <= kMostSymbols) {
      std::ranges::transform(cells_, symbols,
                             [](std::uint32_t cell) { return std::uint8_t(cell); });
    } else {
      std::ranges::transform(cells_, symbols,
                             [symbol_of = game_.symbols.of_finer.data()](std::uint32_t cell) {
                               return std::uint8_t(symbol_of[cell]);
                             });
    }
    return symbols;
  }

  static Evidence row_of(std::string_view test, const std::string& label,
                         const TestResult& result) {
    Evidence row{.test = std::string(test),
                 .label = label,
                 .p_value = std::exp(result.log_p),
                 .log_p = result.log_p,
                 .symptom = result.symptom,
                 .counts = result.counts};
    if (result.statistic) row.data.emplace_back("statistic", *result.statistic);
    return row;
  }

  // The tests of order assume the stated chances, so they also fail when only those are wrong.
  static void note_wrong_counts(std::vector<Evidence>& rows, double rate) {
    const auto is_of_counts = [](const Evidence& row) {
      return row.test == "Counts" || row.test == "Fit" || row.test == "Tails";
    };
    double least = 0;
    for (const Evidence& row : rows) least = std::min(least, is_of_counts(row) ? row.log_p : 0);
    if (least > std::log(rate / 100)) return;
    for (Evidence& row : rows) {
      if (!is_of_counts(row) && row.log_p > least)
        row.symptom += ", which the wrong counts may explain";
    }
  }

  [[nodiscard]] const char* trial() const {
    if (game_.has_draws()) return game_.is_shuffle() ? "shuffle" : "draw";
    return "value";
  }

  // Describes roughly the smallest fault that would have failed the run. It takes a row's share of
  // the false-alarm rate to be a hundredth, since a run has some 50 rows.
  [[nodiscard]] std::string describe_power(double rate) const {
    const double level = std::log(rate / 100);
    const auto trials = double(game_.trials);
    if (game_.has_floats()) {
      return fmt::format("enough to see an error of about {:.2g} in the distribution function",
                         std::sqrt(-level / (2 * trials)));
    }
    const auto cells = double(game_.cells.size());
    const double chance =
        std::ranges::max(game_.cells.chances) * (game_.is_shuffle() ? 1 : double(game_.law.draws));
    // Chernoff's bound is about ten times the tail.
    const std::uint64_t count = rare_count(
        game_.trials, chance, level - std::log(cells * (game_.is_shuffle() ? cells : 1) / 10));
    if (count > game_.trials) return "too few to see any but a gross bias";
    const char* what = game_.is_shuffle()          ? "one value in one position"
                       : game_.shift > 0           ? "one narrow range of outcomes"
                       : game_.law.weights.empty() ? "one outcome"
                                                   : "the commonest outcome";
    if (double(count) > 1.9 * trials * chance) {
      return fmt::format(
          "so few that {} would have to come {} times to fail, where chance gives {:.3g}", what,
          with_commas(count), trials * chance);
    }
    return fmt::format("enough to see {} come about {:.2g}% too often", what,
                       100 * (double(count) / (trials * chance) - 1));
  }

  Source& source_;
  Extent extent_;
  std::vector<std::string> tests_;
  Game game_;
  RepeatFinder repeats_;
  std::vector<std::pair<std::string_view, CheckPointer>> checks_;
  std::size_t piece_size_;
  std::vector<std::uint32_t> cells_;
  std::vector<double> floats_;
  std::vector<std::uint8_t> symbols_ = std::vector<std::uint8_t>(2 * kLookbehind);
  std::array<std::uint8_t, kLookbehind> lookbehind_{};
  // The first values are read before the run has its threads.
  std::atomic<bool> has_threads_ = false;
};

std::unique_ptr<StreamTest> start_outcomes(const Assignment& job) {
  if (job.source.law() == nullptr) {
    fail(
        "the outcomes battery needs the distribution that the values of {} should follow; give "
        "--range, --labels, --weights, --distribution or --window fixed:N",
        job.source.info.name);
  }
  return std::make_unique<Outcomes>(job);
}

}  // namespace

Battery battery() {
  Battery battery{.id = "outcomes",
                  .title = "outcomes",
                  .by_default = true,
                  .start = start_outcomes,
                  .reads_values = true};
  for (const OutcomeTest& test : kOutcomeTests)
    battery.own_tests.push_back({test.name, test.summary});
  return battery;
}

}  // namespace bitassay::outcomes
