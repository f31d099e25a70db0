#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/text.h"
#include "pages/pages.h"
#include "wording.h"

namespace bitassay::reports {
namespace {

std::string decimals(double value, int places) { return fmt::format("{:.{}f}", value, places); }

std::vector<Drawing> draw_validity(const RnsReport& report) {
  std::vector<Drawing> panels;
  using Measure = std::pair<const char*, double ClusterValidity::*>;
  for (const auto& [title, measure] :
       {Measure{"WCSS: look for the elbow", &ClusterValidity::wcss},
        Measure{"Silhouette: higher is better", &ClusterValidity::silhouette},
        Measure{"Calinski-Harabasz: higher is better", &ClusterValidity::calinski_harabasz},
        Measure{"Davies-Bouldin: lower is better", &ClusterValidity::davies_bouldin}}) {
    Series series;
    for (const ClusterValidity& one : report.clusters) series.add(one.k, one.*measure);
    panels.push_back(draw(Chart{title,
                                {.label = "clusters, k", .whole = true},
                                {},
                                {{Style::kLine, series}, {Style::kDots, series, Tone::kPass}},
                                kHalfWidth,
                                120}));
  }
  return panels;
}

Drawing draw_volleys(const RnsReport& report, const char* title,
                     std::vector<double> ClassifierScores::* volleys) {
  Chart chart{title, {.label = "volley", .whole = true}, {"accuracy", {0.99, 1}}};
  for (const ClassifierScores& scores : report.scores) {
    Series series{scores.classifier};
    for (const double accuracy : scores.*volleys) series.add(double(series.x.size() + 1), accuracy);
    chart.layers.push_back({Style::kLine, series});
  }
  return draw(chart);
}

// Of the chosen parameters. Empty for a report that did not keep its folds.
Table folds_table(const RnsReport& report) {
  using Measure = std::pair<std::string, double FoldScores::*>;
  const std::array measures{Measure{"Accuracy", &FoldScores::accuracy},
                            Measure{"F1", &FoldScores::f1},
                            Measure{"Log loss", &FoldScores::log_loss}};
  Table table{"Spread across the validation folds, with the chosen parameters", {"Classifier"}};
  for (const auto& [name, measure] : measures)
    table.head.insert(table.head.end(), {name, name + " SD"});
  for (const GridTrial& trial : report.grid) {
    if (!trial.chosen || trial.folds.size() < 2) continue;
    Cells& cells = table.body.emplace_back(Cells{trial.classifier});
    const auto count = double(trial.folds.size());
    for (const auto& [name, measure] : measures) {
      double mean = 0;
      double squares = 0;
      for (const FoldScores& fold : trial.folds) mean += fold.*measure / count;
      for (const FoldScores& fold : trial.folds) squares += std::pow(fold.*measure - mean, 2);
      cells.insert(cells.end(), {decimals(mean, 6), decimals(std::sqrt(squares / (count - 1)), 6)});
    }
  }
  table.note = "Each is the mean over the folds, and then their sample standard deviation.";
  return table;
}

Table costs_table(const RnsReport& report) {
  Table table{"Cost by phase", {"Phase", "Paid", "Time, ms"}};
  for (const PhaseCost& cost : report.costs) {
    table.body.push_back({cost.phase,
                          cost.is_online ? "for " + count_of(kRnsTimedValues, "value") : "once",
                          decimals(1e3 * cost.seconds, 3)});
  }
  table.note =
      "Training uses all its threads, and the values are made on one. The published method passes "
      "each value through the classifiers. The generator here looks it up in a table, and so takes "
      "only the time in the last line.";
  return table;
}

std::vector<Table> rns_tables(const RnsReport& report) {
  Table clusters{"Cluster validity",
                 {"k", "WCSS", "Silhouette", "Calinski-Harabasz", "Davies-Bouldin"}};
  for (const ClusterValidity& one : report.clusters) {
    clusters.body.push_back({fmt::to_string(one.k), decimals(one.wcss, 1),
                             decimals(one.silhouette, 4), decimals(one.calinski_harabasz, 1),
                             decimals(one.davies_bouldin, 3)});
  }
  clusters.note =
      fmt::format("The labels are the two clusters at k = 2, of {} and {} points.",
                  with_commas(report.cluster_sizes[0]), with_commas(report.cluster_sizes[1]));
  Table grid{"Grid search, by 5-fold cross-validation",
             {"Classifier", "Parameters", "Log loss", "Chosen"}};
  for (const GridTrial& trial : report.grid)
    grid.body.push_back({trial.classifier, trial.parameters, decimals(trial.log_loss, 6),
                         trial.chosen ? "yes" : ""});
  Table scores{"Scores on the hold-out set",
               {"Classifier", "Accuracy", "Precision", "Recall", "F1", "TN", "FP", "FN", "TP",
                "Volley mean", "Volley least"}};
  for (const ClassifierScores& one : report.scores) {
    Cells& cells = scores.body.emplace_back(Cells{one.classifier});
    for (const double score : {one.accuracy, one.precision, one.recall, one.f1})
      cells.emplace_back(decimals(score, 4));
    for (const std::uint64_t count : one.confusion) cells.emplace_back(fmt::to_string(count));
    const std::vector<double>& volleys = one.validation_volleys;
    cells.emplace_back(
        volleys.empty()
            ? ""
            : decimals(std::reduce(volleys.begin(), volleys.end()) / double(volleys.size()), 4));
    cells.emplace_back(volleys.empty() ? "" : decimals(std::ranges::min(volleys), 4));
  }
  scores.note =
      "These say that the clusters are easy to tell apart, and nothing about randomness, which all "
      "comes from the base generator.";
  std::vector tables{clusters, grid, folds_table(report), scores, costs_table(report)};
  std::erase_if(tables, [](const Table& table) { return table.body.empty(); });
  return tables;
}

Table tidy_cells(const std::vector<Table>& tables) {
  Table tidy{"", {"table", "line", "name", "measure", "value"}};
  for (const Table& table : tables) {
    for (std::size_t line = 0; line < table.body.size(); ++line) {
      const Cells& cells = table.body[line];
      for (std::size_t i = 1; i < cells.size(); ++i)
        tidy.body.push_back(
            {table.caption, fmt::to_string(line + 1), cells[0], table.head[i], cells[i]});
    }
  }
  return tidy;
}

}  // namespace

Page page_of(const RnsReport& report) {
  const std::vector<Table> tables = rns_tables(report);
  const RnsRecipe& recipe = report.recipe;
  const std::string headline =
      fmt::format("Wrote {} in {:.1f} s", report.model_path, report.seconds);
  const Paragraph origin{fmt::format(
      "From {} integers in 1 to {}, seed {}, with moduli {}, and tables for domains of {}. Its "
      "SHA-256 is {}.",
      with_commas(recipe.count), with_commas(recipe.largest), recipe.seed,
      fmt::join(recipe.moduli, ", "), fmt::join(recipe.domains, " and "), report.model_sha256)};
  const Section plots{
      "Plots",
      {Figure{"clusters", "Cluster validity against the number of clusters.",
              [&] { return draw_validity(report); }},
       Figure{"volleys",
              "Accuracy in each volley, a new stratified 80-20 split. Lines that agree hide one "
              "another.",
              [&] {
                return std::vector{
                    draw_volleys(report, "Training", &ClassifierScores::training_volleys),
                    draw_volleys(report, "Validation", &ClassifierScores::validation_volleys)};
              }},
       Figure{"confusion", "Confusion matrices on the hold-out set.",
              [&] {
                std::vector<Drawing> panels;
                for (const ClassifierScores& scores : report.scores)
                  panels.push_back(draw_confusion(scores.classifier, scores.confusion));
                return panels;
              }}},
      false};
  return {"bitassay training: the RNS ensemble",
          headline,
          Tone::kPlain,
          {{"", {origin}}, {"Results", {tables.begin(), tables.end()}}, plots},
          [=] {
            return std::vector{Suite{"train rns", {{"Training", Case::State::kPassed, headline}}}};
          },
          [=] { return tidy_cells(tables); }};
}

Page page_of(const WganReport& report) {
  const Results results = report.results;
  Page page{
      "bitassay training: the WGAN",
      "Wrote " + report.best_path,
      Tone::kPlain,
      {{"",
        {Paragraph{fmt::format("It is {}{}.", report.best_made_of,
                               report.best_made_of == "iteration 0"
                                   ? ", the untrained network: no later checkpoint did better"
                                   : "")},
         Paragraph{fmt::format(
             "Kolmogorov-Smirnov distance from the target: {:.4f} (p = {:.2g}); untrained, {:.4f}",
             report.fit.distance, report.fit.p_value, report.untrained_fit.distance)}}}},
      // The input and the untrained network are controls, which are meant to fail.
      [=] { return suites_of(results.first(std::min<std::size_t>(results.size(), 1))); },
      [=] { return tidy_rows(pointers_to(results)); }};
  if (!results.empty()) {
    page.tone = tone_of(results[0].verdict.passed);
    page.headline += results[0].verdict.passed ? ", which passes" : ", which FAILS";
    page.sections[0].blocks.emplace_back(Paragraph{fmt::format(
        "Tested on a fresh stream, {}, with --window paper:", describe_sizes(results[0]))});
    page.sections[0].blocks.emplace_back(Paragraph{headline(results[0])});
    page.sections[0].blocks.emplace_back(Paragraph{
        "Beside it are two controls: the input that it is fed, and the network before training."});
    page.sections.push_back(result_tables(results));
  }
  if (!report.losses.empty()) {
    page.sections.push_back({"Training",
                             {loss_figure(report.losses),
                              Figure{"fit", "The distribution of the outputs against the target's.",
                                     [&] {
                                       Chart chart{"", {"value"}, {"share at or below it"}};
                                       for (const Series& series : report.quantiles)
                                         chart.layers.push_back({Style::kLine, series});
                                       return std::vector{draw(chart)};
                                     }}},
                             false});
  }
  if (!results.empty())
    page.sections.insert(page.sections.end(), {result_figures(results), provenance_of(results)});
  return page;
}

}  // namespace bitassay::reports
