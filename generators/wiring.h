#pragma once

#include <span>
#include <vector>

#include "learn/nn/onnx.h"
#include "model_input.h"

namespace bitassay::generators {

using TensorShape = std::vector<std::int64_t>;

// How the outputs of one call become the inputs of the next, for a model that ONNX Runtime runs.
// Its first input gets fresh values, and the rest are its state.
struct Wiring {
  std::vector<nn::Port> outputs;    // The one to test comes first.
  std::vector<TensorShape> shapes;  // Of the inputs.
  // For each input, the output of the previous call that it takes. Empty if it gets fresh values.
  std::vector<std::optional<std::size_t>> carried;
  InputType input_type;
  std::vector<std::string> notes;
};

// Reads the options `shape` and `tensor`. With `feedback`, the first input takes an output too.
Wiring wire(const nn::ForeignModel& model, Options& options, bool feedback);

// Reads a shape such as 256x64.
TensorShape parse_shape(const std::string& text);
std::size_t values_in(std::span<const std::int64_t> shape);
// The first of several axes is the batch, and the rest make up a vector.
std::size_t vector_width(std::span<const std::int64_t> shape);

}  // namespace bitassay::generators
