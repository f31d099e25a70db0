#include <fmt/ranges.h>
#include <algorithm>

#include "bitassay/output_file.h"
#include "bitassay/run.h"
#include "commands/train/fit.h"
#include "commands/train/loss_log.h"
#include "commands/train/selection.h"
#include "commands/train/training_folder.h"
#include "core/base/fail.h"
#include "core/base/text.h"
#include "engine/machine.h"
#include "learn/nn/onnx.h"

namespace bitassay {
namespace {

using train::Checkpoints, train::kFreshSeed, train::Losses, train::Selection;

constexpr std::uint64_t kMostCheckpoints = 10'000;
constexpr std::uint64_t kMostIterations = 9'999'999;

Series quantiles(const std::string& name, std::span<const float> sorted) {
  Series series{name};
  for (int percent = 1; percent < 100; ++percent)
    series.add(sorted[sorted.size() * percent / 100], percent / 100.0);
  return series;
}

class Training {
 public:
  Training(const WganSettings& settings, const Catalog& catalog)
      : settings_(settings),
        catalog_(catalog),
        trainer_(settings.recipe, catalog),
        folder_(settings.folder, settings.recipe, trainer_),
        input_(settings.recipe.input) {}

  WganReport run() {
    WganReport report;
    report.resumed_at = trainer_.iteration();
    iterate();
    const Selection best = select(draw_target());
    report.best_path = folder_.file("best.onnx");
    report.best_made_of =
        fmt::format("{} {}", best.iterations.size() > 1 ? "the mean of iterations" : "iteration",
                    fmt::join(best.iterations, ", "));
    if (best.gain != 1 || best.offset != 0) {
      report.best_made_of +=
          fmt::format(", with output gain {:.4f} and offset {:.4f}", best.gain, best.offset);
    }
    KeyValues metadata =
        folder_.metadata(fmt::to_string(best.iterations[best.iterations.size() / 2]));
    metadata["bitassay.made-of"] = report.best_made_of;
    write_file(report.best_path, nn::to_onnx(best.network, metadata));

    const std::vector<float> target = draw_target();
    const auto outputs = train::sorted_outputs(best.network, input_, kFreshSeed, target.size());
    const auto untrained = train::sorted_outputs(load(0), input_, kFreshSeed, target.size());
    report.fit = train::kolmogorov_smirnov(outputs, target);
    report.untrained_fit = train::kolmogorov_smirnov(untrained, target);
    report.quantiles = {quantiles("target", target), quantiles("best", outputs),
                        quantiles("untrained", untrained)};
    report.losses = train::read_loss_log(folder_.file("loss.csv"));
    if (trainer_.target().is_uniform) {
      write_file(folder_.file(train::kCriticFile), nn::to_onnx(trainer_.critic(), {}));
      const nn::Network identity(settings_.recipe.generator_layers.front());
      report.results = {test(*open_model(report.best_path), "best"),
                        test(*bits_of(train::outputs_of(identity, input_, kFreshSeed)), "input"),
                        test(*open_model(folder_.checkpoint_path(0)), "untrained")};
    }
    return report;
  }

 private:
  void progress(const std::string& stage, std::uint64_t done, std::uint64_t in_all) const {
    if (settings_.on_progress) settings_.on_progress({stage, done, in_all});
  }

  void iterate() {
    const std::uint64_t start = trainer_.iteration();
    Losses sum;
    while (trainer_.iteration() < settings_.iterations) {
      const Losses losses = trainer_.iterate();
      sum = {sum.critic + losses.critic, sum.generator + losses.generator};
      const std::uint64_t now = trainer_.iteration();
      progress("training", now - start, settings_.iterations - start);
      if (now % settings_.recipe.checkpoint_every != 0 && now != settings_.iterations) continue;
      const auto count = double(now - folder_.iterations().back());
      folder_.save(trainer_, {sum.critic / count, sum.generator / count});
      sum = {};
    }
  }

  [[nodiscard]] nn::Perceptron load(std::uint64_t iteration) const {
    const std::string path = folder_.checkpoint_path(iteration);
    nn::Model model = nn::load_onnx(path);
    if (model.metadata != folder_.metadata(fmt::to_string(iteration))) {
      fail("{} is not this training's checkpoint; restore it, or choose another --out", path);
    }
    return nn::to_perceptron(model.network);
  }

  [[nodiscard]] std::vector<float> draw_target() const {
    std::vector<float> values(
        std::clamp<std::uint64_t>(100 * settings_.sequences, 2'000, 1'000'000));
    trainer_.target().draw(values);
    std::ranges::sort(values);
    return values;
  }

  [[nodiscard]] Selection select(const std::vector<float>& target) const {
    Checkpoints checkpoints{
        folder_.iterations(), [&](std::uint64_t iteration) { return load(iteration); }, input_,
        [&](std::uint64_t done, std::uint64_t in_all) { progress("choosing", done, in_all); }};
    std::erase_if(checkpoints.iterations,
                  [&](std::uint64_t at) { return at > settings_.iterations; });
    if (!trainer_.target().is_uniform) return select_for_fit(checkpoints, target);
    return folds() ? select_folded(checkpoints, settings_.tunes)
                   : select_for_bits(checkpoints, settings_.sequences, settings_.tunes);
  }

  [[nodiscard]] bool folds() const { return settings_.recipe.activation == "fold"; }

  [[nodiscard]] std::unique_ptr<Source> open_model(const std::string& path) const {
    return open_source(
        {.kind = "wgan", .options = {{"model", path}, {"seed", fmt::to_string(kFreshSeed)}}},
        catalog_);
  }

  Result test(Source& source, const std::string& name) const {
    source.info.name = name;
    const auto on_progress = [&](const Progress& now) {
      progress("testing " + name, now.bits_done, now.bits_in_all.value_or(1));
    };
    return bitassay::run(source,
                         {.sequences = settings_.sequences,
                          .threads = settings_.threads,
                          .on_progress = on_progress,
                          .health = folds(),
                          .picture = true},
                         catalog_);
  }

  const WganSettings& settings_;
  const Catalog& catalog_;
  train::WganTrainer trainer_;
  train::TrainingFolder folder_;
  const std::string& input_;
};

}  // namespace

WganReport train_wgan(const WganSettings& settings, const Catalog& catalog) {
  if (settings.sequences < 1 || settings.sequences > 1'000'000) {
    fail("--sequences is {}; give 1 to 1,000,000", with_commas(settings.sequences));
  }
  check_settings({.threads = settings.threads}, catalog);
  const std::uint64_t every = settings.recipe.checkpoint_every;
  if (settings.iterations > kMostIterations || every < 1 ||
      settings.iterations / every > kMostCheckpoints) {
    fail("give at most {} --iterations, and a --checkpoint-every that makes at most {} checkpoints",
         with_commas(kMostIterations), with_commas(kMostCheckpoints));
  }
  WganReport report;
  engine::with_threads(settings.threads, [&] { report = Training(settings, catalog).run(); });
  return report;
}

}  // namespace bitassay
