#include "wiring.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <ranges>

#include "core/base/fail.h"
#include "core/base/text.h"

namespace bitassay::generators {
namespace {

using nn::Port;

constexpr std::size_t kMostInTensor = 1 << 24;
constexpr std::size_t kMostInVector = 1 << 20;
// A call of this many values spends little on the call itself, and stays in the cache.
constexpr std::size_t kValuesInCall = 1 << 14;
constexpr std::size_t kLargestBatch = 1 << 12;

std::string names_of(std::span<const Port> ports) {
  return fmt::format("{}", fmt::join(ports | std::views::transform(&Port::name), ", "));
}

std::string describe_axes(const Port& port) {
  const auto size = [](const Port::Axis& axis) {
    return axis.size > 0 ? fmt::to_string(axis.size) : "N";
  };
  return fmt::format("{}", fmt::join(port.axes | std::views::transform(size), "x"));
}

bool fits(const Port& port, const TensorShape& shape) {
  return port.axes.empty() ||
         std::ranges::equal(port.axes, shape, [](const Port::Axis& axis, std::int64_t size) {
           return axis.size == 0 || axis.size == size;
         });
}

// A model with state is run one step at a time. Any other gets a batch size that is quick to run.
TensorShape shape_to_feed(const Port& port, const std::optional<std::string>& given, bool has_state,
                          const std::string& path) {
  if (given) {
    const TensorShape shape = parse_shape(*given);
    if (!fits(port, shape))
      fail("--shape is {}, but {} takes {}; give that", *given, path, describe_axes(port));
    return shape;
  }
  TensorShape shape;
  for (const Port::Axis& axis : port.axes) shape.push_back(std::max<std::int64_t>(axis.size, 1));
  const auto free_axes = std::ranges::count(port.axes, 0, &Port::Axis::size);
  if (has_state || free_axes == 0) return shape;
  if (free_axes > 1 || port.axes[0].size != 0) {
    fail("{} takes {}, and its outputs may depend on N; give every size, as with --shape {}", path,
         describe_axes(port), boost::replace_all_copy(describe_axes(port), "N", "64"));
  }
  shape[0] =
      std::int64_t(std::clamp<std::size_t>(kValuesInCall / values_in(shape), 1, kLargestBatch));
  return shape;
}

// An axis with no fixed size takes the size of the first input's axis of the same name, or else of
// that input's first axis with no fixed size.
TensorShape shape_of_state(const Port& state, const Port& fed, const TensorShape& fed_shape) {
  TensorShape shape;
  for (const Port::Axis& axis : state.axes) {
    auto like = std::ranges::find_if(
        fed.axes, [&](const Port::Axis& one) { return one.size == 0 && one.name == axis.name; });
    if (like == fed.axes.end()) like = std::ranges::find(fed.axes, 0, &Port::Axis::size);
    shape.push_back(axis.size > 0            ? axis.size
                    : like == fed.axes.end() ? 1
                                             : fed_shape[like - fed.axes.begin()]);
  }
  return shape;
}

std::vector<Port> with_tested_first(const nn::ForeignModel& model, Options& options) {
  std::vector<Port> outputs = model.outputs;
  const auto name = options.text("tensor");
  const auto tested = name ? std::ranges::find(outputs, *name, &Port::name) : outputs.begin();
  if (tested == outputs.end())
    fail("{} has no output '{}'; give one of: {}", model.files[0].path, *name, names_of(outputs));
  std::rotate(outputs.begin(), tested, tested + 1);
  return outputs;
}

void check_types(std::span<const Port> ports, const std::string& path) {
  for (const Port& port : ports) {
    if (port.element.bytes == 0) {
      fail(
          "{}: '{}' is not a tensor of integers, booleans or 16-, 32- or 64-bit IEEE floats; "
          "cast it to one of those",
          path, port.name);
    }
  }
}

}  // namespace

Wiring wire(const nn::ForeignModel& model, Options& options, bool feedback) {
  const std::string& path = model.files[0].path;
  const std::vector<Port>& inputs = model.inputs;
  Wiring wiring;
  std::vector<Port>& outputs = wiring.outputs = with_tested_first(model, options);
  // With feedback and more outputs than inputs, the first output is only tested, and the others are
  // fed back.
  const std::size_t shift = feedback && outputs.size() > inputs.size() ? 1 : 0;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Port& input = inputs[i];
    const bool is_carried = i > 0 || feedback;
    const std::size_t from = i + shift;
    wiring.carried.push_back(is_carried ? std::optional(from) : std::nullopt);
    wiring.shapes.push_back(
        i == 0 ? shape_to_feed(input, options.text("shape"), feedback || inputs.size() > 1, path)
               : shape_of_state(input, inputs[0], wiring.shapes[0]));
    values_in(wiring.shapes.back());
    if (is_carried &&
        (from >= outputs.size() || outputs[from].element.code != input.element.code)) {
      fail(
          "{} has the inputs {} and the outputs {}, so nothing gives '{}' its next value; export "
          "it as (input, state...) -> (values, state...), choose the values with --tensor, or "
          "sample it with a command of your own",
          path, names_of(inputs), names_of(outputs), input.name);
    }
  }
  const std::size_t used = std::max<std::size_t>(inputs.size() + shift, 1);
  if (used < outputs.size()) {
    wiring.notes.push_back(fmt::format(
        "Only the output {} is tested, and not {}. --tensor chooses another, and --feedback true "
        "makes the next its input.",
        outputs[0].name, names_of(std::span(outputs).subspan(used))));
    outputs.resize(used);
  }
  check_types(inputs, path);
  check_types(outputs, path);
  if (!inputs.empty())
    wiring.input_type = {vector_width(wiring.shapes[0]), !inputs[0].element.is_float};
  return wiring;
}

TensorShape parse_shape(const std::string& text) {
  std::vector<std::string> sizes;
  boost::split(sizes, text, boost::is_any_of("xX,:"));
  TensorShape shape;
  for (const std::string& size : sizes) {
    const std::uint64_t count = parse_count(boost::trim_copy(size), "a size in --shape");
    if (count == 0) fail("--shape is {}; give sizes from 1 up, as 256x64", text);
    shape.push_back(std::int64_t(std::min(count, std::uint64_t{kMostInTensor} + 1)));
  }
  values_in(shape);
  return shape;
}

std::size_t values_in(std::span<const std::int64_t> shape) {
  std::size_t count = 1;
  for (const std::int64_t size : shape) {
    if (std::size_t(size) > kMostInTensor / count) {
      fail("a model's input may hold {} values, and this one holds more; feed it less at a time",
           with_commas(kMostInTensor));
    }
    count *= std::size_t(size);
  }
  return count;
}

std::size_t vector_width(std::span<const std::int64_t> shape) {
  const std::size_t width = values_in(shape.size() > 1 ? shape.subspan(1) : shape);
  if (width > kMostInVector) {
    fail("a model's input vector may hold {} values, and this one holds {}; feed it shorter ones",
         with_commas(kMostInVector), with_commas(width));
  }
  return width;
}

}  // namespace bitassay::generators
