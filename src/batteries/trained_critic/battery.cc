#include "batteries/trained_critic/battery.h"

#include <algorithm>
#include <cmath>

#include "batteries/common/own_rule.h"
#include "core/base/fail.h"
#include "core/base/text.h"
#include "core/bits/words.h"
#include "core/stats/distributions.h"
#include "learn/nn/onnx.h"

// The critic scores each vector of the source against one of a cipher's. A perfect source wins like
// a fair coin, whatever the critic has learned, so the p-value is exact.
namespace bitassay::trained_critic {
namespace {

using nn::kTile;

constexpr const char* kName = "Wins";
constexpr std::uint64_t kVectorsInBlock = 16 * kTile;
constexpr std::uint64_t kFewestPairs = 64;

struct Contest : Counts {
  std::uint64_t wins = 0;
  std::uint64_t decided = 0;
};

class CriticTest final : public StreamTest {
 public:
  CriticTest(const Assignment& job, std::shared_ptr<const nn::Network> network, Reference reference)
      : network_(std::move(network)),
        reference_(std::move(reference)),
        word_bits_(job.source.info.word_bits > 1 ? job.source.info.word_bits : 8),
        vector_bits_(network_->inputs() * word_bits_),
        key_vectors_(divide_up(64, vector_bits_)),
        fewest_bits_((key_vectors_ + kFewestPairs) * vector_bits_),
        extent_{std::max(job.extent.least, fewest_bits_), job.extent.most} {
    if (extent_.most < fewest_bits_)
      fail("the critic needs {}; raise --bits or --sequences", count_of(fewest_bits_, "bit"));
  }

  [[nodiscard]] Feed feed() const override {
    return {
        .extent = extent_, .block_bits = kVectorsInBlock * vector_bits_, .unit_bits = vector_bits_};
  }

  // With a fixed key, the chance deviations of that one stream would favour the same side in every
  // run. So each block's first bits are the cipher's key, and are not scored.
  [[nodiscard]] std::unique_ptr<Counts> count(const Block& block) const override {
    BitVector storage;
    storage.assign(block.bytes, block.start, block.size);
    const BitView bits = storage.view();
    const auto reference = reference_(bits.word(0) ^ block.offset);
    nn::Evaluator own(*network_);
    nn::Evaluator other(*network_);
    const std::size_t width = network_->inputs();
    std::vector<std::uint64_t> words(kTile * width);
    auto contest = std::make_unique<Contest>();
    for (std::uint64_t first = key_vectors_; first < block.size / vector_bits_; first += kTile) {
      const std::size_t pairs = std::min<std::uint64_t>(kTile, block.size / vector_bits_ - first);
      reference->read(words);
      for (std::size_t pair = 0; pair < pairs; ++pair) {
        for (std::size_t i = 0; i < width; ++i) {
          own.input()[i * kTile + pair] =
              value_of(bits.word_at((first + pair) * vector_bits_ + i * word_bits_));
          other.input()[i * kTile + pair] = value_of(words[pair * width + i]);
        }
      }
      const std::span<const float> scores = own.run();
      const std::span<const float> rivals = other.run();
      for (std::size_t pair = 0; pair < pairs; ++pair) {
        contest->wins += std::uint64_t(scores[pair] > rivals[pair]);
        contest->decided += std::uint64_t(std::islessgreater(scores[pair], rivals[pair]));
      }
    }
    return contest;
  }

  bool add(const Block& /*block*/, Counts* counts) override {
    all_.wins += static_cast<Contest*>(counts)->wins;
    all_.decided += static_cast<Contest*>(counts)->decided;
    return true;
  }

  void judge(BatteryResult& battery, Result& /*run*/) override {
    if (all_.decided == 0)
      fail("the critic scores no vector above another, so it can judge nothing; give another");
    battery.rows.push_back(
        {.test = kName,
         .label = fmt::format("{} words of {} bits", network_->inputs(), word_bits_),
         .p_value = stats::fair_coin_p_value(all_.wins, all_.decided),
         .symptom = "the trained critic tells these bits from AES",
         .counts = fmt::format("scored above AES in {:.2f}% of {}",
                               100 * double(all_.wins) / double(all_.decided),
                               count_of(all_.decided, "pair")),
         .lean = 2 * all_.wins > all_.decided ? 1 : -1,
         .data = {{"wins", std::int64_t(all_.wins)}, {"pairs", std::int64_t(all_.decided)}}});
  }

  [[nodiscard]] std::string shortage(std::uint64_t available) const override {
    return available < fewest_bits_ ? common::describe_need("the critic", fewest_bits_, available)
                                    : StreamTest::shortage(available);
  }

 private:
  // The word is in the top bits. It stands for the middle of its part of [0, 1).
  [[nodiscard]] float value_of(std::uint64_t bits) const {
    const int kept = std::min(word_bits_, 23);
    return (float(std::int32_t(bits >> (64 - kept))) + 0.5F) / float(1 << kept);
  }

  std::shared_ptr<const nn::Network> network_;
  Reference reference_;
  int word_bits_;
  std::uint64_t vector_bits_;
  std::uint64_t key_vectors_;
  std::uint64_t fewest_bits_;
  Extent extent_;
  Contest all_;
};

}  // namespace

Battery battery(const std::string& path, Reference reference) {
  auto network = std::make_shared<const nn::Network>(nn::load_onnx(path).network);
  if (network->outputs() != 1) {
    fail("{} has {} outputs, and a critic has one; give the last.critic that `train wgan` wrote",
         path, network->outputs());
  }
  return {.id = "trained-critic",
          .title = "the trained critic",
          .by_default = true,
          .start =
              [network, open = std::move(reference)](const Assignment& job) {
                return std::make_unique<CriticTest>(job, network, open);
              },
          .own_tests = {{kName, "how often a trained critic scores the source above a cipher"}}};
}

}  // namespace bitassay::trained_critic
