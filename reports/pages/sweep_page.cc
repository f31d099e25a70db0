#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "core/base/text.h"
#include "pages/pages.h"
#include "wording.h"

namespace bitassay::reports {
namespace {

std::vector<const Checkpoint*> tested_in(const Sweep& sweep) {
  std::vector<const Checkpoint*> tested;
  for (const Checkpoint& checkpoint : sweep.checkpoints) {
    if (checkpoint.result) tested.push_back(&checkpoint);
  }
  return tested;
}

std::string remark_on(const Checkpoint& checkpoint, const Sweep& sweep) {
  if (!checkpoint.result) return checkpoint.unfinished ? "still being written" : checkpoint.error;
  const Verdict& verdict = sweep.results[*checkpoint.result].verdict;
  std::vector<std::string> remarks;
  if (checkpoint.regressed) {
    remarks.push_back("regression in " + few_of(checkpoint.broken));
  } else if (!verdict.passed && !verdict.findings.empty()) {
    remarks.push_back(verdict.findings[0].test);
  }
  if (checkpoint.deleted) remarks.emplace_back("deleted since");
  if (checkpoint.screened) remarks.emplace_back("screened");
  return fmt::to_string(fmt::join(remarks, "; "));
}

std::string format_distance(const Result& result) {
  return result.distance ? fmt::format("{:.3g}", *result.distance) : "";
}

Table checkpoint_table(const Sweep& sweep) {
  Table table{"Checkpoints", {"Checkpoint", "Score", "Verdict", "p", "Distance", "Remark"}};
  for (const Checkpoint& checkpoint : sweep.checkpoints) {
    if (!checkpoint.result) {
      table.body.push_back({checkpoint.name, "",
                            checkpoint.unfinished ? Cell("WAIT") : Cell("ERROR", Tone::kFail), "",
                            "", remark_on(checkpoint, sweep)});
      continue;
    }
    const Result& result = sweep.results[*checkpoint.result];
    table.body.push_back({checkpoint.name, score_of(result), verdict_cell(result.verdict.passed),
                          format_p(result.verdict.p_value), format_distance(result),
                          remark_on(checkpoint, sweep)});
  }
  if (!sweep.results.empty() && !sweep.shard) {
    table.note = fmt::format(
        "Each verdict is that of a single run. A regression needs p <= {} / {}, so that the "
        "false-alarm rate holds for the whole sweep. Distance is the share of entropy that short "
        "bit patterns lack: 0 for random bits, and 1 for constant ones.",
        sweep.results[0].settings.false_alarm_rate, sweep.results.size());
  }
  return table;
}

std::string describe_best(const Sweep& sweep) {
  std::vector<std::string> outcomes;
  bool confirmed = true;
  for (const Result& result : sweep.confirmations) {
    outcomes.push_back(fmt::format("{} {} {}", result.source.name,
                                   verdict_cell(result.verdict.passed).text, score_of(result)));
    confirmed &= result.verdict.p_value * double(sweep.confirmations.size()) >
                 result.settings.false_alarm_rate;
  }
  const std::string best = "Best: " + sweep.checkpoints[*sweep.best].name;
  if (outcomes.empty())
    return best + ", which had no fresh seeds to be confirmed on, and may be best by luck.";
  return fmt::format("{}, {} on fresh seeds ({}).", best, confirmed ? "confirmed" : "NOT confirmed",
                     fmt::join(outcomes, ", "));
}

std::string describe_closest(const Sweep& sweep) {
  const Checkpoint& closest = sweep.checkpoints[*sweep.closest];
  const Result& result = sweep.results[*closest.result];
  return fmt::format(
      "Best so far: {}, which still fails, with a score of {}{}.", closest.name, score_of(result),
      result.distance ? " and a distance from random of " + format_distance(result) : "");
}

List sweep_summary(const Sweep& sweep) {
  List list;
  if (sweep.first_passing && sweep.last_passing) {
    list.items.push_back(fmt::format("First passing: {}. Last passing: {}.",
                                     sweep.checkpoints[*sweep.first_passing].name,
                                     sweep.checkpoints[*sweep.last_passing].name));
  }
  if (sweep.best) list.items.push_back(describe_best(sweep));
  if (sweep.closest) list.items.push_back(describe_closest(sweep));
  if (sweep.control) list.items.push_back(describe_control(*sweep.control, sweep.best.has_value()));
  if (const auto waiting =
          std::uint64_t(std::ranges::count(sweep.checkpoints, true, &Checkpoint::unfinished))) {
    list.items.push_back(count_of(waiting, "checkpoint") +
                         " still being written, and left for the next sweep.");
  }
  if (!sweep.results.empty())
    std::ranges::copy(size_caveat(sweep.whole_result(*tested_in(sweep).back())),
                      std::back_inserter(list.items));
  list.items.insert(list.items.end(), sweep.notes.begin(), sweep.notes.end());
  return list;
}

// Against the iteration if the names give one that grows, but for a best and a last.
Drawing draw_progress(const Sweep& sweep, const Axis& axis,
                      std::optional<double> (*figure_of)(const Result&)) {
  std::vector<const Checkpoint*> numbered = tested_in(sweep);
  std::erase_if(numbered, [](const Checkpoint* one) { return !one->iteration; });
  const bool hides_alarm = std::ranges::any_of(
      sweep.checkpoints, [](const Checkpoint& one) { return one.alarms && !one.iteration; });
  const bool by_iteration =
      !numbered.empty() && !hides_alarm && numbered.size() + 2 >= sweep.results.size() &&
      std::ranges::adjacent_find(numbered, std::greater_equal(), &Checkpoint::iteration) ==
          numbered.end();
  Chart chart{"",
              {.label = by_iteration ? "iteration" : "checkpoint", .whole = true},
              axis,
              {{Style::kLine, {}, Tone::kPass},
               {Style::kDots, {"fails"}, Tone::kMarked},
               {Style::kDots, {"regression"}, Tone::kFail},
               {Style::kDots, {"passes"}, Tone::kPass}},
              kPageWidth,
              190};
  for (const Checkpoint* checkpoint : by_iteration ? numbered : tested_in(sweep)) {
    const Result& result = sweep.results[*checkpoint->result];
    const std::optional<double> y = figure_of(result);
    if (!y) continue;
    const auto x = double(by_iteration ? *checkpoint->iteration : *checkpoint->result + 1);
    chart.layers[0].series.add(x, *y);
    chart.layers[result.verdict.passed ? 3 : checkpoint->regressed ? 2 : 1].series.add(x, *y);
  }
  return draw(chart);
}

Drawing draw_scores(const Sweep& sweep) {
  return draw_progress(
      sweep, {.label = "score", .spans = {0}, .whole = true},
      [](const Result& result) { return std::optional<double>(result.verdict.score); });
}

Figure distance_figure(const Sweep& sweep) {
  static constexpr double kFloor = 1e-8;
  return {
      "distance",
      "Each checkpoint's distance from random, on a logarithmic scale. It keeps falling while "
      "every test still fails. A distance of 0 is drawn at the bottom.",
      [&] {
        return std::vector{draw_progress(
            sweep, {.label = "distance", .logarithmic = true}, [](const Result& result) {
              return result.distance.transform([](double far) { return std::max(far, kFloor); });
            })};
      }};
}

std::size_t length_of_shared_folder(const Sweep& sweep) {
  std::string_view shared = sweep.checkpoints[0].name;
  for (const Checkpoint& checkpoint : sweep.checkpoints)
    shared = {shared.begin(), std::ranges::mismatch(shared, checkpoint.name).in1};
  return shared.rfind('/') + 1;
}

Section sweep_figures(const Sweep& sweep) {
  Section section{"Plots", {}, false};
  if (sweep.results.empty()) return section;
  const std::vector<const Checkpoint*> tested = tested_in(sweep);
  std::vector<std::string> labels;
  const std::size_t shared = length_of_shared_folder(sweep);
  for (const Checkpoint* checkpoint : tested)
    labels.push_back(std::filesystem::path(checkpoint->name.substr(shared)).replace_extension());
  const auto result_at = [tested, &sweep](std::size_t i) { return sweep.whole_result(*tested[i]); };
  const bool is_screened = std::ranges::any_of(sweep.checkpoints, &Checkpoint::screened);
  section.blocks = {Figure{"scores",
                           is_screened ? "The score of each checkpoint. One that --screen stopped "
                                         "early is scored on fewer sequences, and so too high."
                                       : "The score of each checkpoint.",
                           [&] { return std::vector{draw_scores(sweep)}; }},
                    Figure{"tests", "Each test, by checkpoint.",
                           [=] { return std::vector{draw_test_map(labels, result_at)}; }}};
  if (std::ranges::any_of(sweep.results, [](const Result& one) { return one.distance > 0.0; }))
    section.blocks.emplace(section.blocks.begin() + 1, distance_figure(sweep));
  if (!sweep.losses.empty()) section.blocks.emplace_back(loss_figure(sweep.losses));
  std::vector<const Result*> shown{&sweep.results.front(), &sweep.results.back()};
  for (const auto place : {sweep.best, sweep.closest, sweep.first_bad}) {
    if (place) shown.push_back(&sweep.results[*sweep.checkpoints[*place].result]);
  }
  std::ranges::sort(shown);
  shown.erase(std::unique(shown.begin(), shown.end()), shown.end());
  std::erase_if(shown, [](const Result* result) { return result->picture.empty(); });
  if (shown.empty()) return section;
  Figure images = bit_images(shown);
  images.caption += " These are the first and last checkpoints, the best, and any first bad one.";
  section.blocks.emplace_back(std::move(images));
  return section;
}

// Only what raises the alarm is a failure. A checkpoint that fails without doing so is skipped.
Suite sweep_suite(const Sweep& sweep) {
  using State = Case::State;
  Suite suite{"sweep",
              {{"Verdict", sweep.passed ? State::kPassed : State::kFailed, sweep.summary}}};
  for (const Checkpoint& checkpoint : sweep.checkpoints) {
    Case& one = suite.cases.emplace_back(
        Case{checkpoint.name, checkpoint.error.empty() ? State::kSkipped : State::kError,
             remark_on(checkpoint, sweep)});
    if (!checkpoint.result) continue;
    const Result result = sweep.whole_result(checkpoint);
    one.message = fmt::format("{}. Score {}. {}", headline(result), score_of(result), one.message);
    if (result.verdict.passed) one.state = State::kPassed;
    if (checkpoint.alarms) one.state = State::kFailed;
  }
  return suite;
}

Table tidy_checkpoints(const Sweep& sweep) {
  Table table{"",
              {"checkpoint", "iteration", "sha256", "verdict", "score", "of", "p_value",
               "sequences", "screened", "regressed", "broken", "error", "distance"}};
  for (const Checkpoint& checkpoint : sweep.checkpoints) {
    Cells& cells = table.body.emplace_back(
        Cells{checkpoint.name, checkpoint.iteration ? fmt::to_string(*checkpoint.iteration) : "",
              checkpoint.content});
    if (checkpoint.result) {
      const Result& result = sweep.results[*checkpoint.result];
      const Verdict& verdict = result.verdict;
      cells.insert(cells.end(), {verdict_cell(verdict.passed), fmt::to_string(verdict.score),
                                 fmt::to_string(verdict.of), fmt::to_string(verdict.p_value),
                                 fmt::to_string(result.sequences)});
    } else {
      cells.insert(cells.end(), {checkpoint.unfinished ? "WAIT" : "ERROR", "", "", "", ""});
    }
    cells.insert(cells.end(),
                 {fmt::to_string(checkpoint.screened), fmt::to_string(checkpoint.regressed),
                  fmt::to_string(fmt::join(checkpoint.broken, " ")), checkpoint.error});
    const auto distance =
        checkpoint.result ? sweep.results[*checkpoint.result].distance : std::nullopt;
    cells.emplace_back(distance ? fmt::to_string(*distance) : "");
  }
  return table;
}

}  // namespace

Page page_of(const Sweep& sweep) {
  Page page{
      "bitassay sweep of " + count_of(sweep.checkpoints.size(), "checkpoint"),
      sweep.summary,
      tone_of(sweep.passed),
      {{"", {sweep_summary(sweep)}}, sweep_figures(sweep), {"Results", {checkpoint_table(sweep)}}},
      [&] { return std::vector{sweep_suite(sweep)}; },
      [&] { return tidy_checkpoints(sweep); }};
  if (sweep.errors() > 0) {
    page.headline =
        fmt::format("ERROR: {} could not be tested", count_of(sweep.errors(), "checkpoint"));
    if (!sweep.results.empty()) page.headline += ". Of the rest, " + sweep.summary;
    page.tone = Tone::kFail;
  }
  if (!sweep.results.empty()) {
    page.sections.push_back(
        provenance_of(std::array{sweep.whole_result(*tested_in(sweep).back())}));
    page.sections.back().title += " of the last checkpoint";
  }
  return page;
}

}  // namespace bitassay::reports
