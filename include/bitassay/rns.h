#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "bitassay/train.h"

namespace bitassay {

// What decides an RNS-ensemble model. docs/rns.md explains each.
struct RnsRecipe {
  std::uint32_t seed = 42;
  std::vector<std::uint64_t> moduli = {3, 5, 7, 11};
  std::uint64_t count = 10'000;    // Integers in the data set,
  std::uint64_t largest = 10'000;  // drawn from 1 to this.
  std::vector<std::uint64_t> domains = {65'536,
                                        10'000};  // Each gets a table; the first is the default.
  bool operator==(const RnsRecipe&) const = default;
};

struct RnsSettings {
  std::string folder;
  RnsRecipe recipe = {};
  std::uint64_t volleys = 25;  // Further train/test splits to fit and score.
  unsigned threads = 0;
  std::function<void(const TrainingProgress&)> on_progress = nullptr;
};

struct ClusterValidity {
  int k = 0;
  double wcss = 0;
  double silhouette = 0;
  double calinski_harabasz = 0;
  double davies_bouldin = 0;
};

// On one validation fold.
struct FoldScores {
  double log_loss = 0;
  double accuracy = 0;
  double f1 = 0;
};

struct GridTrial {
  std::string classifier;
  std::string parameters;
  double log_loss = 0;  // The mean over the folds.
  bool chosen = false;
  std::vector<FoldScores> folds = {};
};

// On the hold-out set. The larger cluster is the positive class.
struct ClassifierScores {
  std::string classifier;
  double accuracy = 0;
  double precision = 0;
  double recall = 0;
  double f1 = 0;
  std::array<std::uint64_t, 4> confusion{};   // By 2 x true class + predicted class.
  std::vector<double> training_volleys = {};  // Accuracy in each volley.
  std::vector<double> validation_volleys = {};
};

// The values that each online phase is timed on, as in the paper.
inline constexpr std::size_t kRnsTimedValues = 10'000;

struct PhaseCost {
  std::string phase;
  bool is_online = false;  // It is paid for every value, and was timed on one thread.
  double seconds = 0;
};

struct RnsReport {
  std::string model_path;
  std::string model_sha256;
  RnsRecipe recipe;
  std::vector<ClusterValidity> clusters;
  std::array<std::uint64_t, 2> cluster_sizes{};  // At k = 2.
  std::vector<GridTrial> grid;
  std::vector<ClassifierScores> scores;  // The ensemble's are last.
  double seconds = 0;
  std::vector<PhaseCost> costs = {};
};

// Writes model.rns into the folder.
RnsReport train_rns(const RnsSettings& settings);

std::string to_json(const RnsReport& report);

}  // namespace bitassay
