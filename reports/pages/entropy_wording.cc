#include "pages/entropy_wording.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "core/base/text.h"

namespace bitassay::reports {
namespace {

// Reads the counts behind an estimate.
struct Figures {
  const entropy::Estimate& estimate;
  const char* unit;

  double operator[](const char* name) const {
    const auto found = estimate.figures.find(name);
    return found == estimate.figures.end() ? 0 : found->second;
  }
  [[nodiscard]] std::uint64_t whole(const char* name) const {
    return std::uint64_t(std::clamp((*this)[name], 0.0, 1e18));
  }
  [[nodiscard]] std::string count(const char* name) const { return with_commas(whole(name)); }
  [[nodiscard]] std::string units(const char* name) const { return count_of(whole(name), unit); }
};

std::string as_percentage(double share) { return fmt::format("{:.4g}%", 100 * share); }

std::string what_a_predictor_saw(entropy::Estimator which, const Figures& figures) {
  std::string method =
      fmt::format("guessing from a dictionary of contexts of up to 16 {}s", figures.unit);
  if (which == entropy::kMultiMcw)
    method = "guessing the commonest of the last " + figures.units("leader");
  if (which == entropy::kLag)
    method = fmt::format("guessing the {} at lag {}", figures.unit, figures.count("leader"));
  if (which == entropy::kMultiMmc)
    method = "guessing by a Markov model of order " + figures.count("leader");
  if (figures["p_local"] == 0) {
    return fmt::format("{} was right {} of {} times ({})", method, figures.count("correct"),
                       figures.count("guesses"),
                       as_percentage(figures["correct"] / figures["guesses"]));
  }
  // The leader at the end may not be the one that made the run.
  const std::string lead =
      which == entropy::kLag ? ", and lag " + figures.count("leader") + " ended in the lead" : "";
  return fmt::format("its guesses were right {} in a row, up to the {} at offset {}{}",
                     count_of(figures.whole("longest_run"), "time"), figures.unit,
                     figures.count("run_end"), lead);
}

std::string describe_longest_repeat(const Figures& figures) {
  return fmt::format("the {} from offset {} recur at offset {}", figures.units("v"),
                     figures.count("first_offset"), figures.count("second_offset"));
}

std::string what_repeated(const Figures& figures) {
  std::string repeat = describe_longest_repeat(figures);
  if (figures["length"] == figures["v"]) return repeat;
  return fmt::format("{} of stretches of {} are equal, and at the longest {}",
                     count_of(figures.whole("pairs"), "pair"), figures.units("length"), repeat);
}

bool is_set_by_samples(const entropy::MinEntropy& found) {
  return found.h_original == found.h_assessed;
}

std::string explain_estimate(const entropy::MinEntropy& found, int width) {
  const bool on_samples = is_set_by_samples(found);
  const entropy::Estimates& estimates = on_samples ? found.literal : found.bitstring;
  const auto least = entropy::lowest(estimates);
  if (!least) return "No estimator ran.";
  const char* unit = on_samples ? "sample" : "bit";
  const Figures figures{*estimates[*least], unit};
  std::string saw = what_it_saw(*least, figures.estimate, unit);
  // A long run of right guesses mostly comes of a repeat.
  if (const auto& repeat = estimates[entropy::kLongestRepeat];
      repeat && figures["p_local"] > 0 && figures["longest_run"] >= 20)
    saw += "; at the longest, " + describe_longest_repeat({*repeat, unit});
  const std::string scaling = on_samples || width == 1 ? ""
                                                       : fmt::format(" ({} x {:.4g} a bit)", width,
                                                                     figures.estimate.entropy);
  return fmt::format("The least estimate is {}{}: {}.", set_by(found), scaling, saw);
}

std::string describe_perfect(const entropy::PerfectScore& perfect) {
  return fmt::format(
      "A perfect source of this size and width scores about {}, and 9 times in 10 from {} to {}.",
      format_entropy(perfect.median), format_entropy(perfect.low), format_entropy(perfect.high));
}

std::string describe_drift(const EntropyAssessment& assessment) {
  const auto [least, most] = std::ranges::minmax(assessment.drift, {}, &PartEstimate::entropy);
  std::string text = fmt::format(
      "Each million samples alone gives {} to {}, the least from offset {}.",
      format_entropy(least.entropy), format_entropy(most.entropy), with_commas(least.offset));
  const auto short_of_claim =
      std::ranges::count_if(assessment.drift, [&](const PartEstimate& part) {
        return part.entropy < assessment.settings.claim.value_or(0);
      });
  if (short_of_claim > 0)
    text += fmt::format(" The claim is not met by {} of the {}.", short_of_claim,
                        assessment.drift.size());
  return text;
}

std::string describe_iid_track(const EntropyAssessment& assessment) {
  const IidAssessment& iid = *assessment.iid;
  std::string text = describe(iid.tests);
  if (!iid.tests.passed()) {
    return text + (assessment.non_iid ? "" : " Assess them with --track non-iid.");
  }
  if (assessment.non_iid) {
    text += fmt::format(" If the source's design also shows that it is IID, that track gives {}.",
                        format_entropy(iid.estimate.h_assessed));
  }
  return text;
}

void add_restart_reasons(const EntropyAssessment& assessment, std::vector<std::string>& reasons) {
  const entropy::Restart* restart = assessment.main_restart();
  if (restart == nullptr) return;
  reasons.push_back(describe(*restart));
  for (std::size_t i = 0; i < restart->iid_tests.size(); ++i) {
    if (!restart->iid_tests[i].passed())
      reasons.push_back(fmt::format("In the restarts' {}: {}", i == 0 ? "rows" : "columns",
                                    describe(restart->iid_tests[i])));
  }
}

}  // namespace

std::string format_entropy(double bits) { return bits == 0 ? "0" : fmt::format("{:#.3g}", bits); }

std::string name_of(const EntropyAssessment& assessment) {
  const auto& read = assessment.capture ? assessment.capture : assessment.restart_capture;
  return read ? read->source.name : "a conditioner";
}

std::string headline(const EntropyAssessment& assessment) {
  const auto& read = assessment.capture ? assessment.capture : assessment.restart_capture;
  if (!read) {
    const entropy::Conditioning& conditioning = *assessment.conditioning;
    return fmt::format("{:.6g} bits an output of {}{}", conditioning.h_out,
                       conditioning.conditioner.n_out,
                       conditioning.full_entropy ? ", which is full entropy" : "");
  }
  if (assessment.is_refuted_as_iid())
    return "FAIL: these samples are not IID, so the IID track gives no estimate";
  const std::optional<double> found = assessment.min_entropy();
  if (!found) return "FAIL: the restart test fails, so there is no estimate";
  std::string line = fmt::format("{} bits a sample of {}", format_entropy(*found), read->width);
  if (const auto meets = assessment.meets_claim()) {
    line += fmt::format(": {} the claimed {}", *meets ? "PASS, at least" : "FAIL, less than",
                        *assessment.settings.claim);
  }
  return line;
}

std::vector<std::string> reasons_for(const EntropyAssessment& assessment) {
  std::vector<std::string> reasons;
  add_restart_reasons(assessment, reasons);
  const entropy::MinEntropy* found = assessment.main_estimate();
  if (found != nullptr && !assessment.is_refuted_as_iid()) {
    const std::string alone =
        fmt::format("The sequential samples give {}. ", format_entropy(found->h_assessed));
    reasons.push_back((reasons.empty() ? "" : alone) +
                      explain_estimate(*found, assessment.capture->width));
    if (assessment.perfect) reasons.push_back(describe_perfect(*assessment.perfect));
    if (!assessment.drift.empty()) reasons.push_back(describe_drift(assessment));
  }
  if (assessment.iid) reasons.push_back(describe_iid_track(assessment));
  if (assessment.conditioning) reasons.push_back(describe(*assessment.conditioning));
  reasons.insert(reasons.end(), assessment.notes.begin(), assessment.notes.end());
  return reasons;
}

std::string set_by(const entropy::MinEntropy& found) {
  const bool on_samples = is_set_by_samples(found);
  const auto least = entropy::lowest(on_samples ? found.literal : found.bitstring);
  return least ? fmt::format("{}, on the {}", entropy::kEstimators[*least].title,
                             on_samples ? "samples" : "bitstring")
               : "";
}

std::string what_it_saw(entropy::Estimator which, const entropy::Estimate& estimate,
                        const char* unit) {
  const Figures figures{estimate, unit};
  switch (which) {
    case entropy::kMostCommonValue:
      return fmt::format("the value {} occurs {} ({})", figures.count("value"),
                         count_of(figures.whole("count"), "time"), as_percentage(figures["p"]));
    case entropy::kCollision:
      return fmt::format(
          "a value recurs after {:.5f} {}s on average, where a perfect source takes 2.5",
          figures["mean"], unit);
    case entropy::kMarkov:
      return fmt::format("a 1 follows {} of the 0s and {} of the 1s",
                         as_percentage(figures["p_1_after_0"]),
                         as_percentage(figures["p_1_after_1"]));
    case entropy::kCompression:
      return fmt::format(
          "the distances between equal blocks of 6 {}s have a mean log2 of {:.4f}, where a perfect "
          "source has {:.4f}",
          unit, figures["mean"], figures["perfect_mean"]);
    case entropy::kTTuple:
      return fmt::format("the commonest tuple of {} occurs {} times", figures.units("length"),
                         figures.count("count"));
    case entropy::kLongestRepeat:
      return what_repeated(figures);
    default:
      return what_a_predictor_saw(which, figures);
  }
}

std::string describe_claim(const EntropyAssessment& assessment) {
  const std::optional<double> found = assessment.min_entropy();
  return fmt::format("The claim is {} bits a sample, and {}.",
                     assessment.settings.claim.value_or(0),
                     found ? fmt::format("the estimate is {}", *found) : "there is no estimate");
}

std::string describe(const entropy::IidTests& tests) {
  if (tests.passed()) return "The samples pass the IID tests.";
  std::vector<std::string> failed;
  if (tests.independence.p_value < entropy::kIidAlpha)
    failed.emplace_back("chi-square independence");
  if (tests.goodness_of_fit.p_value < entropy::kIidAlpha)
    failed.emplace_back("chi-square goodness of fit");
  if (!tests.lrs_passed())
    failed.push_back(fmt::format("a repeat of {}", count_of(tests.lrs.length, "sample")));
  std::vector<std::string> statistics;
  for (std::size_t i = 0; i < tests.statistics.size(); ++i) {
    if (tests.statistics[i].passed == false)
      statistics.push_back(title_of(entropy::kStatistics[i]));
  }
  if (!statistics.empty()) {
    failed.push_back(fmt::format(
        "the permutation test ({}{})", statistics[0],
        statistics.size() > 1 ? fmt::format(" and {} more", statistics.size() - 1) : ""));
  }
  return fmt::format(
      "The samples fail the IID tests, on {}. Those tests fail a perfect source up to 1 time in "
      "40.",
      fmt::join(failed, "; "));
}

std::string describe(const entropy::Restart& restart) {
  if (!restart.sanity_passed()) {
    return fmt::format(
        "The restart test's sanity check fails: the value {} occurs {} times {}, where {} bits a "
        "sample allow {}.",
        restart.x_value, with_commas(restart.x_max),
        restart.x_in_column ? fmt::format("at offset {} of the 1,000 restarts", restart.x_index)
                            : fmt::format("in restart {}, counting from 0", restart.x_index),
        format_entropy(restart.h_initial), restart.x_cutoff);
  }
  const bool in_rows = restart.h_rows <= restart.h_columns;
  const entropy::Estimates& estimates = in_rows ? restart.rows : restart.columns;
  const double least = *(in_rows ? restart.h_rows : restart.h_columns);
  std::string text =
      fmt::format("The restart test {}: its rows give {} and its columns {}, {} the initial {}.",
                  restart.passed() ? "passes" : "fails", format_entropy(*restart.h_rows),
                  format_entropy(*restart.h_columns),
                  restart.passed() ? "and each must reach half of" : "but each must reach half of",
                  format_entropy(restart.h_initial));
  if (restart.passed()) text += " The estimate is the least of the three.";
  if (const auto which = entropy::lowest(estimates); which && least < restart.h_initial) {
    text += fmt::format(" The least estimate is {}, on the {}: {}.",
                        entropy::kEstimators[*which].title, in_rows ? "rows" : "columns",
                        what_it_saw(*which, *estimates[*which], "sample"));
  }
  return text;
}

std::string describe(const entropy::Conditioning& conditioning) {
  const auto& [n_in, n_out, nw, h_in, h_prime] = conditioning.conditioner;
  return fmt::format(
      "A {} with a narrowest width of {} turns {} bits that hold {:.6g} of entropy into {} that "
      "hold {:.6g}{}.",
      h_prime ? fmt::format("conditioner that is not vetted, whose output scores {:.6g} a bit,",
                            *h_prime)
              : "vetted conditioner",
      nw, n_in, h_in.value_or(0), n_out, conditioning.h_out,
      conditioning.full_entropy ? ", which FIPS 140-3 counts as full entropy" : "");
}

std::string title_of(const entropy::StatisticName& statistic) {
  if (statistic.key == "increases_decreases") return "Increases and decreases";
  std::string title(statistic.key);
  if (std::isdigit(title.back()) != 0) title.insert(title.find('_'), ", lag");
  std::ranges::replace(title, '_', ' ');
  title[0] = char(std::toupper(title[0]));
  return title;
}

}  // namespace bitassay::reports
