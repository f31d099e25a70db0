#include "commands/train/wgan_trainer.h"

#include <algorithm>
#include <random>

#include "commands/train/wgan_losses.h"
#include "core/base/fail.h"
#include "learn/nn/network.h"
#include "model_input.h"

namespace bitassay::train {
namespace {

using Engine = boost::random::mt19937;

constexpr Eigen::Index kBatchSize = nn::kTile;
constexpr int kCriticSteps = 5;

void check(const WganRecipe& recipe) {
  const auto fits = [](const std::vector<std::size_t>& sizes, std::size_t fewest) {
    return sizes.size() >= fewest && sizes.size() <= 16 &&
           std::ranges::all_of(sizes, [](std::size_t size) { return size >= 1 && size <= 1'024; });
  };
  if (!fits(recipe.generator_layers, 2) || !fits(recipe.critic_layers, 1)) {
    fail(
        "give up to 16 layer sizes from 1 to 1,024, as --generator-layers 36,64,36 --critic-layers "
        "64,64");
  }
  if (!(recipe.generator_rate > 0 && recipe.critic_rate > 0 && recipe.penalty >= 0)) {
    fail("--generator-rate and --critic-rate must be above 0, and --penalty at least 0");
  }
  if (!(recipe.dropout >= 0 && recipe.dropout < 1))
    fail("--dropout is {}; give at least 0, and less than 1", recipe.dropout);
  // A checkpoint names its input, and may name none that opens a file or runs a command.
  if (!generators::is_built_in_input(recipe.input))
    fail("--input is '{}'; give cosine, waves, uniform, normal, counter or constant", recipe.input);
  if (recipe.init != "he" && recipe.init != "small")
    fail("--init is '{}'; give he or small", recipe.init);
  if (recipe.activation != "sigmoid" && recipe.activation != "fold")
    fail("--activation is '{}'; give sigmoid or fold", recipe.activation);
}

nn::Output output_for(const WganRecipe& recipe, const Target& target) {
  if (recipe.activation == "sigmoid")
    return target.in_unit_interval ? nn::Output::kSigmoid : nn::Output::kLinear;
  if (!target.in_unit_interval)
    fail("a fold gives values from 0 to 1, and {} has others; leave out --activation",
         recipe.target);
  return nn::Output::kFold;
}

// Streams that have nothing to do with one another, or with a generator's plain seeds.
Engine stream(std::uint32_t seed, std::uint64_t number) {
  std::seed_seq words{seed, std::uint32_t(number), std::uint32_t(number >> 32)};
  return Engine(words);
}

// RMSprop, with PyTorch's constants.
struct Optimiser {
  float rate = 0;
  Layers<float> squares;

  void step(Layers<float>& layers, const Layers<float>& gradients) {
    for (std::size_t i = 0; i < layers.size(); ++i) {
      squares[i] = 0.99F * squares[i] + 0.01F * gradients[i].cwiseAbs2();
      layers[i].array() -= rate * gradients[i].array() / (squares[i].array().sqrt() + 1e-8F);
    }
  }
};

Optimiser optimiser_for(Layers<float> layers, double rate) {
  for (Matrix<float>& layer : layers) layer.setZero();
  return {float(rate), std::move(layers)};
}

}  // namespace

class WganTrainer::Networks {
 public:
  Networks(const WganRecipe& recipe, const Catalog& catalog)
      : recipe_(recipe),
        engine_(stream(recipe.seed, 0)),
        input_(generators::open_input(recipe.input, std::nullopt, {recipe.generator_layers.front()},
                                      0, nullptr)),
        latent_(input_.latent, recipe.generator_layers.front()),
        real_(Eigen::Index(recipe.generator_layers.back()), kBatchSize) {
    target = open_target(recipe.target, engine_(), catalog);
    output = output_for(recipe, target);
    generator = nn::to_layers<float>(nn::random_perceptron(
        recipe.generator_layers, recipe.init == "he" ? nn::Init::kHe : nn::Init::kSmall, engine_));
    std::vector<std::size_t> sizes = recipe.critic_layers;
    sizes.insert(sizes.begin(), recipe.generator_layers.back());
    sizes.push_back(1);
    critic_.layers = nn::to_layers<float>(nn::random_perceptron(sizes, nn::Init::kSmall, engine_));
    for (const Matrix<float>& layer : critic_.layers) {
      critic_.singular.push_back(
          {(uniform(layer.rows(), 1).array() - 0.5F).matrix().normalized(), {}});
    }
    generator_optimiser_ = optimiser_for(generator, recipe.generator_rate);
    critic_optimiser_ = optimiser_for(critic_.layers, recipe.critic_rate);
  }

  Losses iterate() {
    engine_ = stream(recipe_.seed, ++iteration);
    Losses losses;
    for (int step = 0; step < kCriticSteps; ++step) losses.critic += train_critic() / kCriticSteps;
    Matrix<float> input = latents();
    const Layers<float> keep = dropout(generator, kBatchSize);
    const Loss<float> loss =
        generator_loss(generator, output, renormalised_critic(), std::move(input), keep,
                       dropout(critic_.layers, kBatchSize));
    generator_optimiser_.step(generator, loss.gradients);
    losses.generator = loss.value;
    // The critic's slope is about 1 and its targets' spread at most that, so sound losses are
    // small.
    const bool is_sound =
        std::abs(losses.critic) < 1e4 && std::abs(losses.generator) < 1e4 &&
        std::ranges::all_of(generator, [](const auto& layer) { return layer.allFinite(); });
    const bool is_stuck = loss.gradients.back().squaredNorm() == 0 && recipe_.dropout < 0.5;
    if (!is_sound || is_stuck) {
      fail(
          "training diverged at iteration {}: {}; lower --generator-rate and --critic-rate, in a "
          "new --out",
          iteration,
          is_sound ? "the outputs are stuck at 0 and 1" : "the losses or weights ran away");
    }
    return losses;
  }

  void draw_real() { target.draw({real_.data(), std::size_t(real_.size())}); }

  // A counter or a constant takes nothing from the iteration's engine.
  bool draw_given_input() {
    return input_.latent == generators::Latent::kGiven && input_.draw(latent_.words()) > 0;
  }

  template <class Visit>
  void visit_state(Visit visit) {
    for (auto* group :
         {&generator, &generator_optimiser_.squares, &critic_.layers, &critic_optimiser_.squares}) {
      for (Matrix<float>& matrix : *group) visit(std::span(matrix.data(), matrix.size()));
    }
    for (Singular<float>& singular : critic_.singular)
      visit(std::span(singular.left.data(), singular.left.size()));
  }

  // On a copy, so that the course of training does not depend on when this is asked for.
  [[nodiscard]] Layers<float> critic_layers() const {
    Critic<float> copy = critic_;
    copy.renormalise();
    return copy.normalised();
  }

  Target target;
  nn::Output output = nn::Output::kSigmoid;
  Layers<float> generator;
  std::uint64_t iteration = 0;

 private:
  double train_critic() {
    Matrix<float> input = latents();
    Matrix<float> fake =
        nn::forward(generator, std::move(input), dropout(generator, kBatchSize)).output;
    if (output == nn::Output::kFold) centre_in_fold(fake);
    apply_output(output, fake);
    draw_real();
    real_ = (real_.array() - target.mean) / target.deviation;
    const Eigen::Array<float, 1, Eigen::Dynamic> toward_real = uniform(1, kBatchSize);
    Matrix<float> batch(fake.rows(), 3 * kBatchSize);
    batch << fake, real_, fake + ((real_ - fake).array().rowwise() * toward_real).matrix();
    const Loss<float> loss =
        critic_loss(renormalised_critic(), std::move(batch), float(recipe_.penalty),
                    dropout(critic_.layers, 3 * kBatchSize));
    critic_optimiser_.step(critic_.layers, loss.gradients);
    return loss.value;
  }

  // The outputs' means drift, which costs precision. A shift by whole periods changes nothing else.
  void centre_in_fold(const Matrix<float>& unfolded) {
    generator.back().rightCols(1).array() -=
        nn::kFoldPeriod * (unfolded.rowwise().mean().array() / nn::kFoldPeriod).rint();
  }

  const Critic<float>& renormalised_critic() {
    critic_.renormalise();
    return critic_;
  }

  Matrix<float> uniform(Eigen::Index rows, Eigen::Index columns) {
    Matrix<float> values(rows, columns);
    std::generate_n(values.data(), values.size(), [&] { return nn::unit_float(engine_()); });
    return values;
  }

  Matrix<float> latents() {
    Matrix<float> tile(recipe_.generator_layers.front(), kBatchSize);
    if (!draw_given_input()) latent_.draw(engine_);
    latent_.expand({tile.data(), std::size_t(tile.size())});
    return tile;
  }

  Layers<float> dropout(const Layers<float>& layers, Eigen::Index batch) {
    Layers<float> keep;
    const auto rate = float(recipe_.dropout);
    for (std::size_t i = 0; rate > 0 && i + 1 < layers.size(); ++i) {
      keep.emplace_back((uniform(layers[i].rows(), batch).array() >= rate).cast<float>() /
                        (1 - rate));
    }
    return keep;
  }

  WganRecipe recipe_;
  Engine engine_;
  generators::ModelInput input_;
  generators::LatentTile latent_;
  Matrix<float> real_;
  Critic<float> critic_;
  Optimiser generator_optimiser_;
  Optimiser critic_optimiser_;
};

WganTrainer::WganTrainer(const WganRecipe& recipe, const Catalog& catalog) {
  check(recipe);
  networks_ = std::make_unique<Networks>(recipe, catalog);
}

WganTrainer::~WganTrainer() = default;

Losses WganTrainer::iterate() { return networks_->iterate(); }

std::uint64_t WganTrainer::iteration() const { return networks_->iteration; }

const Target& WganTrainer::target() const { return networks_->target; }

nn::Perceptron WganTrainer::generator() const {
  Layers<float> layers = networks_->generator;
  layers.back() *= target().deviation;
  layers.back().rightCols(1).array() += target().mean;
  return {nn::to_dense(layers), networks_->output};
}

nn::Perceptron WganTrainer::critic() const {
  return {nn::to_dense(networks_->critic_layers()), nn::Output::kLinear};
}

std::vector<float> WganTrainer::state() const {
  std::vector<float> all;
  networks_->visit_state(
      [&](std::span<float> part) { all.insert(all.end(), part.begin(), part.end()); });
  return all;
}

void WganTrainer::resume(std::uint64_t iteration, const std::vector<float>& state) {
  const float* next = state.data();
  networks_->visit_state([&](std::span<float> part) {
    std::copy_n(next, part.size(), part.begin());
    next += part.size();
  });
  networks_->iteration = iteration;
  // The target may be any stream, which can only be read up to where it was.
  for (std::uint64_t step = 0; step < kCriticSteps * iteration; ++step) networks_->draw_real();
  for (std::uint64_t step = 0; step < (kCriticSteps + 1) * iteration; ++step)
    networks_->draw_given_input();
}

}  // namespace bitassay::train
