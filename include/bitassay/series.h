#pragma once

#include <string>
#include <vector>

namespace bitassay {

// The points that a plot needs.
struct Series {
  std::string name;
  std::vector<double> x = {};
  std::vector<double> y = {};

  void add(double at, double value) {
    x.push_back(at);
    y.push_back(value);
  }
};

}  // namespace bitassay
