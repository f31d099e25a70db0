#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace bitassay::stats {

// A continuous distribution. Its functions take any argument, also outside its support.
struct Distribution {
  std::string description;                 // "normal with mean 0, deviation 1".
  std::function<double(double)> below;     // P(X <= x).
  std::function<double(double)> above;     // P(X > x), which keeps its digits in the far tail.
  std::function<double(double)> quantile;  // For a chance strictly between 0 and 1.
};

// Whether the text starts with a distribution's name, before any colon.
bool names_distribution(std::string_view text);

// Reads "normal:0,1" and the like (docs/outcomes.md).
Distribution parse_distribution(std::string_view text);

}  // namespace bitassay::stats
