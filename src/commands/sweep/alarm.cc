#include "commands/sweep/alarm.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "bitassay/compare.h"
#include "commands/sweep/order.h"
#include "core/base/fail.h"
#include "core/base/text.h"
#include "core/stats/gate.h"
#include "wording.h"

namespace bitassay {
namespace history {
namespace {

using reports::few_of;

// The tests in which a failing result is worse than the baseline, at this level. Against one that
// passed, each finding is a change. Against one that failed, the counts must differ.
std::vector<std::string> broken_tests(const Result& result, const Result* baseline, double level) {
  std::vector<std::string> tests;
  const auto add = [&](const std::string& test) {
    if (std::ranges::find(tests, test) == tests.end()) tests.push_back(test);
  };
  const bool was_sound = baseline == nullptr || stats::passes_but_for_chance(*baseline, level);
  for (const Finding& finding : stats::findings_at(result, level)) {
    if (was_sound ||
        std::ranges::count(baseline->verdict.findings, finding.test, &Finding::test) == 0)
      add(finding.test);
  }
  if (was_sound || result.verdict.p_value > level) return tests;
  // A test with sequences may have been just short of failing in the baseline.
  std::erase_if(tests, [&](const std::string& test) {
    return std::ranges::count(result.sequence_rows(), test, &Row::test) > 0;
  });
  for (const Difference& difference : find_differences(std::array{*baseline, result}, level)) {
    if (difference.worse == 1) add(difference.test);
  }
  return tests;
}

class Alarm {
 public:
  explicit Alarm(Sweep& sweep) : sweep_(sweep) {
    const std::vector<std::string> names = names_in(sweep);
    places_ = places_of(names);
    named_ = find_checkpoint(names, sweep.gate.baseline);
    for (std::size_t i = 0; i < names.size(); ++i) {
      const Checkpoint& checkpoint = sweep.checkpoints[i];
      if (!checkpoint.result) continue;
      if (!checkpoint.deleted) (passed(i) ? candidates_ : failing_).push_back(i);
      if (places_[i].kind == Place::Kind::kBestCopy) continue;
      series_[places_[i].series].push_back(i);
      ++tested_;
      if (passed(i)) passing_.push_back(i);
    }
  }

  void choose_best() {
    const auto merit = [&](std::size_t i) {
      const Verdict& verdict = result(i).verdict;
      return std::tuple(verdict.passed, verdict.p_value, verdict.score, -verdict.marked_rows, i);
    };
    if (!candidates_.empty()) sweep_.best = std::ranges::max(candidates_, {}, merit);
    const auto nearness = [&](std::size_t i) {
      return std::pair(-result(i).distance.value_or(1), merit(i));
    };
    if (candidates_.empty() && !failing_.empty())
      sweep_.closest = std::ranges::max(failing_, {}, nearness);
    if (!passing_.empty())
      std::tie(sweep_.first_passing, sweep_.last_passing) =
          std::pair(passing_.front(), passing_.back());
  }

  void watch() {
    for (const auto& [number, series] : series_) {
      mark_regressions(series);
      raise_alarms(series);
    }
  }

  void conclude() {
    const std::string tested = count_of(tested_, "checkpoint");
    const std::vector<std::string> newest = newest_names();
    const std::string on_newest =
        newest.empty()
            ? ""
            : fmt::format("; the newest {} {}", newest.size() == 1 ? "is" : "are", few_of(newest));
    sweep_.passed = !sweep_.first_bad && !passing_.empty();
    if (sweep_.first_bad) {
      sweep_.summary = "FAIL: " + describe_alarms() + on_newest;
    } else if (sweep_.results.empty()) {
      sweep_.summary = "No checkpoint could be tested";
    } else if (passing_.empty()) {
      sweep_.summary =
          fmt::format("FAIL: none passes, of {}{}{}", tested,
                      candidates_.empty() ? "" : ", apart from " + name(candidates_[0]), on_newest);
    } else {
      sweep_.summary =
          fmt::format("PASS: no regression {} the newest, {}; {} of {} passed",
                      sweep_.gate.any ? "up to" : "in", few_of(newest), passing_.size(), tested);
      if (const auto earlier = std::ranges::count(sweep_.checkpoints, true, &Checkpoint::regressed))
        sweep_.summary +=
            fmt::format("; {} earlier had regressed, which --gate any would count", earlier);
    }
  }

 private:
  using Series = std::span<const std::size_t>;  // Tested checkpoints, oldest first.

  [[nodiscard]] const Result& result(std::size_t i) const {
    return sweep_.results[*sweep_.checkpoints[i].result];
  }
  [[nodiscard]] const std::string& name(std::size_t i) const { return sweep_.checkpoints[i].name; }
  // Each of n checkpoints gets 1/n of the false-alarm rate.
  [[nodiscard]] double level_for(const Result& one) const {
    return one.settings.false_alarm_rate / double(sweep_.results.size());
  }
  [[nodiscard]] bool passed(const Result& one) const {
    return stats::passes_but_for_chance(one, level_for(one));
  }
  [[nodiscard]] bool passed(std::size_t i) const { return passed(result(i)); }
  [[nodiscard]] bool is_newest(std::size_t i, Series series) const {
    return places_[i].rank == places_[series.back()].rank;
  }

  void mark_regressions(Series series) {
    const bool holds_baseline = std::ranges::find(series, named_) != series.end();
    const bool has_pass = std::ranges::any_of(series, [&](std::size_t i) { return passed(i); });
    // A baseline from elsewhere may be far ahead of a training's first checkpoints.
    bool started = sweep_.baseline && !holds_baseline && (!has_pass || !passed(*sweep_.baseline));
    for (const std::size_t i : series) {
      Checkpoint& checkpoint = sweep_.checkpoints[i];
      // No later checkpoint has passed, so a pass in another series must not hide the newest's
      // failure.
      const bool stands = is_newest(i, series) && !passing_.empty() && i != named_;
      if ((started || stands) && !passed(i)) {
        checkpoint.broken =
            broken_tests(sweep_.whole_result(checkpoint),
                         sweep_.baseline ? &*sweep_.baseline : nullptr, level_for(result(i)));
        checkpoint.regressed = !checkpoint.broken.empty();
      }
      started |= holds_baseline ? i == named_ : passed(i);
    }
  }

  void raise_alarms(Series series) {
    const auto counts = [&](std::size_t i) {
      return sweep_.checkpoints[i].regressed && (sweep_.gate.any || is_newest(i, series));
    };
    if (std::ranges::none_of(series, counts)) return;
    std::size_t recovered = 0;  // The rank of the last pass before the newest.
    for (const std::size_t i : series) {
      if (passed(i) && !is_newest(i, series) && !sweep_.gate.any) recovered = places_[i].rank;
    }
    std::optional<std::size_t> first_bad;
    std::string against = sweep_.gate.baseline;
    for (const std::size_t i : series) {
      Checkpoint& checkpoint = sweep_.checkpoints[i];
      checkpoint.alarms = checkpoint.regressed && places_[i].rank >= recovered;
      if (checkpoint.alarms && !first_bad) first_bad = i;
      if (passed(i) && !first_bad && !sweep_.baseline) against = name(i);
    }
    if (sweep_.first_bad) {
      others_bad_.push_back(name(*first_bad));
    } else {
      sweep_.first_bad = first_bad;
      against_ = against;
    }
  }

  [[nodiscard]] std::string describe_alarms() const {
    const std::size_t first = *sweep_.first_bad;
    const std::string cause =
        !against_.empty() ? fmt::format("regression from {} on, against {}", name(first), against_)
        : places_[first].kind == Place::Kind::kUnknown
            ? name(first) + " fails, and its name does not say where it stands"
            : name(first) + " fails, and nothing comes after it in its training run";
    return fmt::format("{}; broken: {}{}", cause, fmt::join(sweep_.checkpoints[first].broken, ", "),
                       others_bad_.empty() ? "" : "; also bad: " + few_of(others_bad_));
  }

  // Those whose place is unknown only if there are no others.
  [[nodiscard]] std::vector<std::string> newest_names() const {
    std::vector<std::string> ordered;
    std::vector<std::string> unknown;
    for (const auto& [number, series] : series_) {
      for (const std::size_t i : series) {
        if (is_newest(i, series))
          (places_[i].kind == Place::Kind::kOrdered ? ordered : unknown).push_back(name(i));
      }
    }
    return ordered.empty() ? unknown : ordered;
  }

  Sweep& sweep_;
  std::vector<Place> places_;
  std::optional<std::size_t> named_;  // The baseline, if it is one of the checkpoints.
  std::map<std::size_t, std::vector<std::size_t>> series_;
  std::size_t tested_ = 0;               // In those.
  std::vector<std::size_t> passing_;     // Of those.
  std::vector<std::size_t> candidates_;  // For the best.
  std::vector<std::size_t> failing_;     // The others that are still there.
  std::string against_;
  std::vector<std::string> others_bad_;  // The first of each further series that raises the alarm.
};

}  // namespace

void judge(Sweep& sweep) {
  Alarm alarm(sweep);
  alarm.choose_best();
  alarm.watch();
  alarm.conclude();
}

std::vector<std::string> names_in(const Sweep& sweep) {
  std::vector<std::string> names;
  std::ranges::transform(sweep.checkpoints, std::back_inserter(names), &Checkpoint::name);
  return names;
}

std::optional<std::size_t> find_checkpoint(std::span<const std::string> paths,
                                           const std::string& name) {
  namespace fs = std::filesystem;
  if (name.empty()) return std::nullopt;
  const fs::path wanted = fs::path(name).lexically_normal();
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const fs::path path = fs::path(paths[i]).lexically_normal();
    if (path == wanted) return i;
    if (path.filename() == wanted || path.stem() == wanted || path.parent_path() == wanted ||
        path.parent_path().filename() == wanted)
      found.push_back(i);
  }
  if (found.size() > 1) {
    fail("the baseline '{}' could be {} or {}; give its whole path", name, paths[found[0]],
         paths[found[1]]);
  }
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

}  // namespace history

}  // namespace bitassay
