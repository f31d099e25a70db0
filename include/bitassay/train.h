#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "bitassay/catalog.h"
#include "bitassay/result.h"
#include "bitassay/series.h"

namespace bitassay {

// What decides the course of a training. docs/wgan.md explains each.
struct WganRecipe {
  std::uint32_t seed = 1;
  std::vector<std::size_t> generator_layers = {36, 64, 64, 64, 36};
  std::vector<std::size_t> critic_layers = {64, 64};  // Between the generator's output and 1.
  double generator_rate = 2e-5;
  double critic_rate = 5e-4;
  double penalty = 0.1;
  double dropout = 0;
  std::string init = "he";
  std::string input = "cosine";
  std::string target = "uniform";
  std::uint64_t checkpoint_every = 250;
  std::string activation = "sigmoid";  // Of the generator's output.
};

struct TrainingProgress {
  std::string stage;
  std::uint64_t done = 0;
  std::uint64_t in_all = 0;
};

struct WganSettings {
  std::string folder;
  WganRecipe recipe = {};
  std::uint64_t iterations = 20'000;
  std::uint64_t sequences =
      kDefaultSequences;  // In the closing report. Validation is scaled to it.
  bool tunes = true;      // Whether best.onnx may average checkpoints, and rescale their output.
  unsigned threads = 0;
  std::function<void(const TrainingProgress&)> on_progress = nullptr;
};

// Kolmogorov and Smirnov's two-sample test of outputs against the target.
struct Fit {
  double distance = 0;
  double p_value = 1;
};

struct WganReport {
  std::string best_path;
  std::string best_made_of;  // In words.
  std::uint64_t resumed_at = 0;
  Fit fit;
  Fit untrained_fit;
  // For a uniform target, on a fresh stream: the best network, its input, and the untrained
  // network.
  std::vector<Result> results;
  std::vector<Series> losses;
  std::vector<Series> quantiles;  // Of the target, the best network and the untrained one.
};

// Trains into the folder, or goes on from what a training with the same recipe left there. Then
// chooses best.onnx, and tests it.
WganReport train_wgan(const WganSettings& settings, const Catalog& catalog = Catalog::built_in());

std::string to_table(const WganReport& report);
std::string to_json(const WganReport& report);

}  // namespace bitassay
