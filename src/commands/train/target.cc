#include "commands/train/target.h"

#include <algorithm>
#include <boost/random/exponential_distribution.hpp>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/uniform_int_distribution.hpp>
#include <cmath>
#include <filesystem>
#include <numeric>

#include "core/base/fail.h"
#include "core/base/sha256.h"
#include "core/bits/floats.h"
#include "core/stats/continuous.h"
#include "learn/nn/perceptron.h"

namespace bitassay::train {
namespace {

using Engine = boost::random::mt19937;

constexpr std::size_t kMostValues = 1 << 24;  // Of a file, only so many are used.

template <class Draw>
auto drawing(std::uint32_t seed, Draw draw) {
  return [engine = Engine(seed), draw = std::move(draw)](std::span<float> out) mutable {
    for (float& value : out) value = draw(engine);
  };
}

// Returns how many there were.
std::size_t read_floats(ValueSource& source, std::span<float> out) {
  std::vector<std::uint64_t> patterns(out.size());
  patterns.resize(source.read(patterns));
  const ValueType type = source.type;
  if (type.is_float) check_finite(source, patterns);
  const int spare = std::max(0, type.width - 24);
  const double range = type.range != 0 ? double(type.range) : std::ldexp(1.0, type.width);
  std::ranges::transform(patterns, out.begin(), [&](std::uint64_t pattern) {
    return float(type.is_float ? float_value(pattern, type.width)
                               : double(pattern >> spare << spare) / range);
  });
  return patterns.size();
}

// Sets what the first values show.
void describe(Target& target, std::span<const float> values, const std::string& name) {
  const auto count = double(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const float value : values) squares += (value - mean) * (value - mean);
  const auto deviation = float(std::sqrt(squares / count));
  if (values.size() < 100 || !std::isnormal(deviation)) {
    fail("{} cannot be a target: give at least 100 values that differ, and that fit 32-bit floats",
         name);
  }
  target.in_unit_interval =
      std::ranges::all_of(values, [](float value) { return value >= 0 && value <= 1; });
  if (!target.in_unit_interval) {
    target.mean = float(mean);
    target.deviation = deviation;
  }
  target.identity = sha256_of({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

// By inversion, so a target is the very distribution that --distribution tests for.
Target of_law(const std::string& name, std::uint32_t seed) {
  const stats::Distribution law = stats::parse_distribution(name);
  Target target{drawing(seed, [law](Engine& engine) {
    return float(law.quantile((double(engine()) + 0.5) * 0x1p-32));
  })};
  std::vector<float> quantiles(1 << 12);
  for (std::size_t i = 0; i < quantiles.size(); ++i)
    quantiles[i] = float(law.quantile((double(i) + 0.5) / double(quantiles.size())));
  describe(target, quantiles, name);
  target.identity = law.description;
  return target;
}

}  // namespace

Target open_target(const std::string& name, std::uint32_t seed, const Catalog& catalog) {
  if (name == "uniform") {
    return {drawing(seed, [](Engine& engine) { return nn::unit_float(engine()); }), true, true};
  }
  if (name == "normal") return {drawing(seed, boost::random::normal_distribution<float>())};
  if (name == "exponential")
    return {drawing(seed, boost::random::exponential_distribution<float>()), false, false, 1};
  if (stats::names_distribution(name) && !std::filesystem::exists(name)) return of_law(name, seed);

  const std::shared_ptr<ValueSource> source = open_values(parse_source(name, catalog), catalog);
  const bool is_generator = source->info.supply == Supply::kGenerator;
  std::vector<float> values(is_generator ? 1 << 16 : kMostValues);
  values.resize(read_floats(*source, values));
  Target target;
  describe(target, values, name);
  if (is_generator) {
    target.is_uniform = !source->type.is_float || source->info.spec->options.contains("as");
    target.draw = [source](std::span<float> out) { read_floats(*source, out); };
  } else {
    boost::random::uniform_int_distribution<std::size_t> index(0, values.size() - 1);
    target.draw = drawing(
        seed, [index, all = std::move(values)](Engine& engine) { return all[index(engine)]; });
  }
  return target;
}

}  // namespace bitassay::train
