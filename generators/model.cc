#include "model.h"

#include <boost/algorithm/string/case_conv.hpp>

#include "core/base/fail.h"
#include "generators.h"
#include "learn/nn/onnx_runtime.h"
#include "network_values.h"
#include "runtime_values.h"
#include "wiring.h"

namespace bitassay::generators {
namespace {

bool wants_feedback(Options& options) {
  const std::string text = boost::to_lower_copy(options.text("feedback").value_or("false"));
  if (text != "true" && text != "false") fail("feedback is '{}'; give true or false", text);
  return text == "true";
}

// The model's metadata may choose only a built-in input, so that opening a model never reads
// another file or runs a command.
std::string choose_input(Options& options, const std::string& stated, const std::string& name) {
  if (const auto given = options.text("input")) return *given;
  if (is_built_in_input(stated)) return stated;
  fail(
      "{} does not say what it is fed, or which bits to test; give --input normal (or uniform, "
      "cosine, counter, constant or a SOURCE), and for floats --window",
      name);
}

std::unique_ptr<ValueSource> values_of(ModelInput input, InputType type) {
  if (type.is_integer) return words_of(std::move(input));
  if (is_by_value(input.latent)) return floats_of(std::move(input), type.width);
  return network_values({nn::Network(type.width), {}, {}}, std::move(input));
}

// The control tests what the model is fed. For uniform and normal input it takes the bits behind
// the floats, since a window of the floats would show only a part of them.
std::unique_ptr<ValueSource> control_of(ModelInput input, InputType type) {
  const bool is_bits = input.latent == Latent::kUniform || input.latent == Latent::kNormal;
  const std::string origin = is_bits || input.latent == Latent::kGiven
                                 ? input.origin
                                 : "cosine waves drawn from " + input.origin;
  auto values = is_bits ? words_of(std::move(input)) : values_of(std::move(input), type);
  values->info.read_as = origin;
  return values;
}

std::unique_ptr<ValueSource> open_onnx(std::uint64_t seed, Options& options, OpenBase open_base) {
  if (const auto path = options.text("model"))
    return open_model(nn::load_any_onnx(*path), seed, options, open_base);
  if (options.text("stage").value_or("full") == "full")
    fail("onnx: needs a model, as onnx:model=generator.onnx");
  // The input alone, for a model that runs elsewhere.
  const auto shape = options.text("shape");
  const std::size_t width = shape ? vector_width(parse_shape(*shape)) : kPaperWidth;
  return open_model(nn::Model{nn::Network(width), {}, {}}, seed, options, open_base);
}

}  // namespace

std::unique_ptr<ValueSource> open_model(AnyModel model, std::uint64_t seed, Options& options,
                                        OpenBase open_base) {
  const std::string stage = options.text("stage").value_or("full");
  if (stage != "full" && stage != "input" && stage != "control")
    fail("stage is '{}'; give full, input or control", stage);
  const bool feedback = wants_feedback(options);
  auto* own = std::get_if<nn::Model>(&model);
  auto* foreign = std::get_if<nn::ForeignModel>(&model);
  KeyValues metadata = own != nullptr ? own->metadata : foreign->metadata;
  const std::vector<FileDigest>& files = own != nullptr ? own->files : foreign->files;

  if (foreign != nullptr && stage == "full") nn::runtime::name_for(*foreign);
  const Wiring wiring = foreign != nullptr ? wire(*foreign, options, feedback) : Wiring{};
  // Only ONNX Runtime needs these, but they are always accepted, since one sweep may hold
  // checkpoints for both evaluators.
  for (const char* option : {"shape", "tensor"}) options.text(option);
  const InputType type = own != nullptr ? InputType{own->network.inputs()} : wiring.input_type;
  std::optional<ModelInput> input;
  if (own != nullptr || !foreign->inputs.empty()) {
    const std::string name = files.empty() ? "the model" : files[0].path;
    input = open_input(choose_input(options, metadata[kInputKey], name), options.text("base"), type,
                       seed, open_base);
  }
  if (stage != "full") {
    if (!input) fail("{} takes no input", files[0].path);
    return (stage == "input" ? values_of : control_of)(std::move(*input), type);
  }
  auto values = own != nullptr
                    ? network_values(std::move(*own), std::move(*input), feedback)
                    : runtime_values(*foreign, wiring,
                                     input ? values_of(std::move(*input), type) : nullptr, options);
  values->default_window = metadata[kWindowKey];
  return values;
}

GeneratorKind onnx_model(OpenBase open_base) {
  return {.name = "onnx",
          .summary = "an ONNX model",
          .default_seed = 5489,
          .open = std::bind_back(open_onnx, open_base)};
}

}  // namespace bitassay::generators
