#include <algorithm>
#include <cmath>

#include "batteries/gmt_0005/tests.h"
#include "core/kernels/runs_of_ones.h"
#include "core/stats/bands.h"
#include "core/stats/distributions.h"

namespace bitassay::gmt_0005 {
namespace {

// The greatest length of which five runs of each bit are expected.
int longest_class(std::uint64_t n) {
  int length = 1;
  while (n - (length + 1) + 3 >= std::uint64_t{5} << (length + 3)) ++length;
  return length;
}

// Section 5.6.
class RunsDistribution final : public Test {
 public:
  explicit RunsDistribution(Shape shape) : n_(shape.bits), longest_(longest_class(n_)) {
    for (int i = 0; i < 2 * longest_; ++i)
      chances_.push_back(std::ldexp(1.0, -std::min(i % longest_ + 2, longest_)));
  }

  // The number of runs is itself random, so Pearson's tolerance is only a guide.
  [[nodiscard]] std::vector<RowSpec> rows() const override {
    return {{"",
             stats::widened(stats::pearson_tolerance(double(n_) / 2, chances_)),
             {"the runs have the wrong lengths"}}};
  }

  // Runs of zeros and of ones alternate, which takes a second degree of freedom.
  void run(Sequence& sequence, Outcome outcome) const override {
    const kernels::RunCounts runs = kernels::count_runs(sequence.bits(), longest_);
    std::vector<std::uint64_t> counts(chances_.size());
    for (int i = 0; i < 2 * longest_; ++i) counts[i] = runs[i / longest_][i % longest_];
    const double statistic = stats::pearson_statistic(counts, chances_);
    outcome.rows[0] = PValue{stats::chi_square_p_value(statistic, 2 * longest_ - 2)};
  }

 private:
  std::uint64_t n_;
  int longest_;
  std::vector<double> chances_;  // Of the zeros' classes, and then of the ones'.
};

}  // namespace

std::unique_ptr<Test> make_runs_distribution(Shape shape) {
  return make_test<RunsDistribution>(shape);
}

}  // namespace bitassay::gmt_0005
