#pragma once

#include <array>
#include <boost/random/mersenne_twister.hpp>
#include <cstdint>
#include <span>
#include <vector>

namespace bitassay::ml {

struct Points {
  std::size_t dimensions = 0;
  std::vector<double> values = {};  // Point by point.

  [[nodiscard]] std::size_t size() const { return values.size() / dimensions; }
  [[nodiscard]] std::span<const double> operator[](std::size_t i) const {
    return std::span(values).subspan(i * dimensions, dimensions);
  }
  void add(std::span<const double> point) {
    values.insert(values.end(), point.begin(), point.end());
  }
};

inline double squared_distance(std::span<const double> a, std::span<const double> b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

// Scales each dimension to [0, 1].
void scale_min_max(Points& points);

struct Examples {
  Points points;
  std::vector<int> labels = {};  // 0 or 1.
};

struct Split {
  Examples training;
  Examples held_out;
};

// Shuffles each class and deals it into `folds` parts. Split i holds part i out.
std::vector<Split> stratified_folds(const Examples& examples, std::size_t folds,
                                    boost::random::mt19937& engine);

// `chances` are those of label 1.
double log_loss(std::span<const double> chances, std::span<const int> labels);
// Counts by 2 x label + prediction.
std::array<std::uint64_t, 4> confusion(std::span<const double> chances,
                                       std::span<const int> labels);

}  // namespace bitassay::ml
