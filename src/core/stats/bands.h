#pragma once

#include <span>

#include "bitassay/test.h"

// docs/calibration.md gives the reasoning, and the measurements behind every constant here.
namespace bitassay::stats {

// Bounds on the chance that a perfect source's corrected p-value is below a threshold, the `cut`.
struct Band {
  double low = 0;
  double high = 1;
};

Band band(const Tolerance& tolerance, double cut);

// For Pearson's test on `blocks` items in classes of these probabilities.
Tolerance pearson_tolerance(double blocks, std::span<const double> probabilities);

// For settings that no measurement covers.
Tolerance widened(Tolerance tolerance);

}  // namespace bitassay::stats
