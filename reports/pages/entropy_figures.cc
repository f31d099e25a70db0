#include <algorithm>

#include "pages/entropy_parts.h"
#include "pages/entropy_wording.h"
#include "plots/plots.h"

namespace bitassay::reports {
namespace {

Drawing draw_estimates(const EntropyAssessment& assessment, bool is_alone) {
  const entropy::MinEntropy& found = *assessment.non_iid;
  const int width = assessment.capture->width;
  Chart chart{is_alone ? "" : name_of(assessment),
              {.label = "bits a sample", .spans = {0, double(width)}},
              {},
              {{Style::kDots, {"on the samples"}}, {Style::kDots, {"on the bitstring, x width"}}},
              kPageWidth};
  for (std::size_t i = 0; i < entropy::kEstimators.size(); ++i) {
    chart.y.names.emplace_back(entropy::kEstimators[i].title);
    if (found.literal[i]) chart.layers[0].series.add(found.literal[i]->entropy, double(i));
    if (found.bitstring[i])
      chart.layers[1].series.add(width * found.bitstring[i]->entropy, double(i));
  }
  if (assessment.perfect)
    chart.layers.push_back(
        {Style::kGuide, {"a perfect source's estimate", {assessment.perfect->median}, {0}}});
  return draw(chart);
}

// A line for each assessment that has these parts.
Drawing draw_parts(Assessments assessments, std::vector<PartEstimate> EntropyAssessment::* parts) {
  const bool by_width = parts == &EntropyAssessment::low_bits;
  Chart chart{
      "",
      {.label = by_width ? "low bits kept" : "offset of each million samples", .whole = true},
      {.label = "bits a sample", .spans = {0}},
      {},
      kPageWidth};
  for (const EntropyAssessment& assessment : assessments) {
    Series series{assessments.size() > 1 ? name_of(assessment) : ""};
    for (const PartEstimate& part : assessment.*parts)
      series.add(by_width ? part.width : double(part.offset), part.entropy);
    chart.layers.push_back({series.x.size() > 1 ? Style::kLine : Style::kDots, series});
  }
  if (const auto claim = assessments[0].settings.claim) {
    chart.y.spans.push_back(*claim);
    chart.layers.push_back({Style::kGuide, {"claim", {0}, {*claim}}});
  }
  return draw(chart);
}

}  // namespace

std::vector<Figure> entropy_figures(Assessments assessments) {
  const auto any = [&](auto has) { return std::ranges::any_of(assessments, has); };
  std::vector<Figure> figures;
  if (any([](const EntropyAssessment& one) { return one.non_iid.has_value(); })) {
    figures.push_back({"estimates", "Each estimator's result. The lowest is the min-entropy.", [=] {
                         std::vector<Drawing> panels;
                         for (const EntropyAssessment& one : assessments) {
                           if (one.non_iid)
                             panels.push_back(draw_estimates(one, assessments.size() == 1));
                         }
                         return panels;
                       }});
  }
  if (any([](const EntropyAssessment& one) { return !one.drift.empty(); })) {
    figures.push_back({"drift", "The estimate for each million samples alone.", [=] {
                         return std::vector{draw_parts(assessments, &EntropyAssessment::drift)};
                       }});
  }
  if (any([](const EntropyAssessment& one) { return !one.low_bits.empty(); })) {
    figures.push_back({"low-bits", "The estimate for each choice of low bits.", [=] {
                         return std::vector{draw_parts(assessments, &EntropyAssessment::low_bits)};
                       }});
  }
  return figures;
}

}  // namespace bitassay::reports
