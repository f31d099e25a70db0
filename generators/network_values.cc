#include "network_values.h"

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <bit>

#include "core/base/fail.h"
#include "core/base/text.h"
#include "core/bits/take_front.h"

namespace bitassay::generators {
namespace {

using nn::kTile;

constexpr std::size_t kBlockValues = 1 << 17;  // Enough to share among threads, and still in cache.

class NetworkValues final : public ValueSource {
 public:
  NetworkValues(nn::Model model, ModelInput input, bool feedback)
      : model_(std::move(model)),
        input_(std::move(input)),
        feedback_(feedback),
        evaluators_(std::cref(model_.network)),
        tile_values_(kTile * model_.network.outputs()) {
    const nn::Network& network = model_.network;
    const Latent latent = input_.latent;
    model_.files.append_range(input_.files);
    type = {.width = 32, .is_float = true, .block = network.outputs()};
    if (latent == Latent::kCosine && !feedback) {
      mapping = {UINT64_MAX, [this](std::uint64_t words) { return map(words); }};
    }
    if (feedback && network.inputs() != network.outputs()) {
      fail("feedback needs as many outputs as inputs, and this model has {} and {}",
           network.outputs(), network.inputs());
    }
    const std::size_t tiles = kBlockValues / kTile / std::max(network.inputs(), network.outputs());
    latents_.assign(feedback ? 1 : std::max<std::size_t>(tiles, 1),
                    LatentTile(latent, network.inputs()));
    block_.resize(latents_.size() * tile_values_);
  }

  std::uint64_t read(std::span<std::uint64_t> out) override {
    first_ += std::exchange(latest_, out.size());
    return take_refilling(unread_, out, [&] { refill(); });
  }

  [[nodiscard]] std::vector<FileDigest> files() const override { return model_.files; }
  [[nodiscard]] std::string locate(std::size_t index) const override {
    return fmt::format("{}, value {}", info.name, with_commas(first_ + index + 1));
  }

 private:
  // The input is the two words of a cosine seed.
  std::vector<std::uint64_t> map(std::uint64_t words) {
    LatentTile latent(Latent::kCosine, model_.network.inputs());
    latent.set_first(std::array{std::uint32_t(words >> 32), std::uint32_t(words)});
    nn::Evaluator& evaluator = evaluators_.local();
    latent.expand(evaluator.input());
    const std::span<const float> tile = evaluator.run();
    std::vector<std::uint64_t> outputs;
    for (std::size_t i = 0; i < tile.size(); i += kTile)
      outputs.push_back(std::bit_cast<std::uint32_t>(tile[i]));
    return outputs;
  }

  void refill() {
    std::size_t vectors = fed_back_.empty() ? 0 : kTile;
    // The first blocks are short, so that a short run makes few values that it does not use.
    tiles_ = std::min(2 * tiles_ + 1, latents_.size());
    for (std::size_t i = 0; i < tiles_ && fed_back_.empty() && vectors == i * kTile; ++i) {
      const std::span<std::uint32_t> words = latents_[i].words();
      vectors += input_.draw(words) / (words.size() / kTile);
    }
    if (feedback_ && vectors < kTile) return;
    // Isolated, or a thread that waits here could take up a whole sequence's tests meanwhile.
    tbb::this_task_arena::isolate(
        [&] { tbb::parallel_for(std::size_t{0}, tiles_, [&](std::size_t i) { run_tile(i); }); });
    unread_ = std::span(block_).first(vectors * model_.network.outputs());
  }

  void run_tile(std::size_t index) {
    nn::Evaluator& evaluator = evaluators_.local();
    if (fed_back_.empty()) {
      latents_[index].expand(evaluator.input());
    } else {
      std::ranges::copy(fed_back_, evaluator.input().begin());
    }
    const std::span<const float> tile = evaluator.run();
    if (feedback_) fed_back_.assign(tile.begin(), tile.end());
    const std::size_t width = tile.size() / kTile;
    std::uint32_t* out = &block_[index * tile_values_];
    for (std::size_t vector = 0; vector < kTile; ++vector) {
      for (std::size_t i = 0; i < width; ++i)
        *out++ = std::bit_cast<std::uint32_t>(tile[i * kTile + vector]);
    }
  }

  nn::Model model_;
  ModelInput input_;
  bool feedback_;
  tbb::enumerable_thread_specific<nn::Evaluator> evaluators_;
  std::size_t tile_values_;
  std::vector<LatentTile> latents_;
  std::size_t tiles_ = 0;  // Of those, in the latest block.
  std::vector<float> fed_back_;
  std::vector<std::uint32_t> block_;
  std::span<const std::uint32_t> unread_;
  std::uint64_t first_ = 0;
  std::uint64_t latest_ = 0;
};

}  // namespace

std::unique_ptr<ValueSource> network_values(nn::Model model, ModelInput input, bool feedback) {
  return std::make_unique<NetworkValues>(std::move(model), std::move(input), feedback);
}

std::unique_ptr<ValueSource> network_values(nn::Model model, Latent latent, std::uint64_t seed) {
  return network_values(std::move(model), twister_input(latent, seed));
}

}  // namespace bitassay::generators
