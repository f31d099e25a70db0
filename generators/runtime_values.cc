#include "runtime_values.h"

#include <fmt/ranges.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <ranges>

#include "core/base/fail.h"
#include "core/base/text.h"
#include "input/integers.h"
#include "learn/nn/onnx_runtime.h"

namespace bitassay::generators {
namespace {

using nn::runtime::Value;

// About this many values are computed ahead, so that threads can share the calls. No result depends
// on it.
constexpr std::size_t kValuesAhead = 1 << 17;

template <class T>
void store_each(std::span<const std::uint64_t> values, std::byte* out, auto convert) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto converted = T(convert(values[i]));
    std::memcpy(out + i * sizeof(T), &converted, sizeof(T));
  }
}

// From 32-bit floats or words. A narrower integer takes a word's low bits.
void store_as(nn::Element element, std::span<const std::uint64_t> values, std::byte* out) {
  const auto real = [](std::uint64_t word) { return std::bit_cast<float>(std::uint32_t(word)); };
  if (element.is_bool)
    return store_each<bool>(values, out, [](std::uint64_t word) { return word % 2 == 1; });
  switch (element.bytes) {
    case 1:
      return store_each<std::uint8_t>(values, out, std::identity());
    case 2:
      return element.is_float ? store_each<_Float16>(values, out, real)
                              : store_each<std::uint16_t>(values, out, std::identity());
    case 4:
      return store_each<std::uint32_t>(values, out, std::identity());
    default:
      return element.is_float ? store_each<double>(values, out, real)
                              : store_each<std::uint64_t>(values, out, std::identity());
  }
}

template <class Word>
void load_each(const std::byte* bytes, std::span<std::uint64_t> out) {
  for (std::size_t i = 0; i < out.size(); ++i) {
    Word word = 0;
    std::memcpy(&word, bytes + i * sizeof(Word), sizeof(Word));
    out[i] = word;
  }
}

class RuntimeValues final : public ValueSource {
 public:
  RuntimeValues(const nn::ForeignModel& model, const Wiring& wiring,
                std::unique_ptr<ValueSource> input)
      : ports_(model.inputs),
        wiring_(wiring),
        files_(model.files),
        session_(model, wiring.outputs),
        input_(std::move(input)),
        element_(wiring.outputs[0].element),
        // A model's own random numbers would depend on the order in which threads call it.
        is_serial_(
            !model.random_operator.empty() ||
            std::ranges::any_of(wiring.carried, [](auto from) { return from.has_value(); })) {
    const auto& axes = wiring.outputs[0].axes;
    type = {.width = element_.is_bool ? 1 : int(8 * element_.bytes),
            .is_float = element_.is_float,
            .block = axes.size() > 1 ? std::size_t(axes.back().size) : 0};
    info.name = files_[0].path;
    info.read_as = "run by " + nn::runtime::name_for(model);
    info.notes = wiring.notes;
    if (input_) {
      info.read_as += fmt::format(" on {} at a time", fmt::join(wiring.shapes[0], "x"));
      files_.append_range(input_->files());
      fed_.resize(values_in(wiring.shapes[0]));
    }
    if (!model.random_operator.empty()) {
      info.notes.push_back(fmt::format(
          "The model's {} draws from ONNX Runtime's own generator, so a pass may be that "
          "generator's merit, and another run may give other values.",
          model.random_operator));
    }
  }

  std::uint64_t read(std::span<std::uint64_t> out) override {
    static constexpr std::array kLoaders{load_each<std::uint8_t>, load_each<std::uint16_t>,
                                         load_each<std::uint32_t>, load_each<std::uint64_t>};
    first_ += std::exchange(latest_, out.size());
    for (auto rest = out; !rest.empty();) {
      if (unread_.empty() && !take_next_call()) return out.size() - rest.size();
      const std::size_t count = std::min(rest.size(), unread_.size() / element_.bytes);
      kLoaders[std::countr_zero(element_.bytes)](unread_.data(), rest.first(count));
      unread_ = unread_.subspan(count * element_.bytes);
      rest = rest.subspan(count);
    }
    return out.size();
  }

  [[nodiscard]] std::vector<FileDigest> files() const override { return files_; }
  [[nodiscard]] std::string locate(std::size_t index) const override {
    return fmt::format("{}, value {}", info.name, with_commas(first_ + index + 1));
  }

 private:
  struct Call {
    std::vector<std::vector<std::byte>> memory;  // Holds the initial inputs.
    std::vector<Value> inputs;
    std::vector<Value> outputs;
    std::span<const std::byte> values;
  };

  // State starts at zero.
  [[nodiscard]] Call new_call() const {
    Call call;
    for (const auto& [port, shape] : std::views::zip(ports_, wiring_.shapes)) {
      auto& memory = call.memory.emplace_back(values_in(shape) * port.element.bytes);
      call.inputs.push_back(nn::runtime::tensor_over(memory, shape, port.element));
    }
    return call;
  }

  // Returns false if the input has ended.
  bool feed(Call& call) {
    const bool has_state = is_serial_ && !call.outputs.empty();
    for (std::size_t i = 0; has_state && i < ports_.size(); ++i) {
      if (wiring_.carried[i]) call.inputs[i] = call.outputs[*wiring_.carried[i]];
    }
    if (!input_ || (has_state && wiring_.carried[0])) return true;
    if (input_->read(fed_) < fed_.size()) return false;
    store_as(ports_[0].element, fed_, call.memory[0].data());
    return true;
  }

  void make(Call& call) const {
    call.outputs = session_.run(call.inputs);
    call.values = nn::runtime::content_of(call.outputs[0], element_);
    if (call.values.empty()) fail("{} gives an empty output; export it again", files_[0].path);
  }

  // It makes few calls at first, so that a short run computes few values that it does not use.
  void make_calls() {
    std::size_t count = 1;
    if (!is_serial_ && made_ > 0) {
      const std::size_t size = std::max(fed_.size(), calls_[0].values.size() / element_.bytes);
      const auto threads = std::size_t(tbb::this_task_arena::max_concurrency());
      count = std::min(2 * made_, std::max(kValuesAhead / size, threads));
    }
    while (calls_.size() < count) calls_.push_back(new_call());
    for (made_ = taken_ = 0; made_ < count && feed(calls_[made_]);) ++made_;
    if (made_ == 1) return make(calls_[0]);
    // Isolated, or a thread that waits here could take up a whole sequence's tests meanwhile.
    tbb::this_task_arena::isolate(
        [&] { tbb::parallel_for(std::size_t{0}, made_, [&](std::size_t i) { make(calls_[i]); }); });
  }

  bool take_next_call() {
    if (taken_ == made_) make_calls();
    if (made_ > 0) unread_ = calls_[taken_++].values;
    return made_ > 0;
  }

  std::vector<nn::Port> ports_;  // The inputs.
  Wiring wiring_;
  std::vector<FileDigest> files_;
  nn::runtime::Session session_;
  std::unique_ptr<ValueSource> input_;
  nn::Element element_;
  bool is_serial_;
  std::vector<std::uint64_t> fed_;
  std::vector<Call> calls_;
  std::size_t made_ = 0;  // How many of calls_ have outputs.
  std::size_t taken_ = 0;
  std::span<const std::byte> unread_;
  std::uint64_t first_ = 0;
  std::uint64_t latest_ = 0;
};

}  // namespace

std::unique_ptr<ValueSource> runtime_values(const nn::ForeignModel& model, const Wiring& wiring,
                                            std::unique_ptr<ValueSource> input, Options& options) {
  const nn::Element element = wiring.outputs[0].element;
  auto values = std::make_unique<RuntimeValues>(model, wiring, std::move(input));
  if (element.is_float) return values;
  // Frameworks store integers of any width as int32 or int64, so those types may be wider than
  // their values. Any other type is taken at its full width.
  const bool may_be_wider = element.is_signed && element.bytes >= 4;
  return input::settle_integers(
      std::move(values),
      {may_be_wider ? input::WidthRule::kIfFilled : input::WidthRule::kDeclared, element.is_signed},
      options);
}

}  // namespace bitassay::generators
