#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <random>
#include <string>
#include <type_traits>
#include <utility>

#include "bitassay/source.h"

namespace bitassay {

// Values that `draw` makes one at a time, without end.
template <class Draw>
std::unique_ptr<ValueSource> values_from(ValueType type, Draw draw) {
  struct Drawn final : ValueSource {
    explicit Drawn(Draw&& given) : draw(std::move(given)) {}
    std::uint64_t read(std::span<std::uint64_t> out) override {
      for (std::uint64_t& value : out) value = draw();
      return out.size();
    }
    Draw draw;
  };
  auto values = std::make_unique<Drawn>(std::move(draw));
  values->type = type;
  return values;
}

// Any standard engine as a Source: `run(*source_of(std::mt19937(1)))`. A named engine is used in
// place, so it must outlive the source. A range that is no power of two becomes unbiased bits.
template <class Engine>
  requires std::uniform_random_bit_generator<std::remove_reference_t<Engine>>
std::unique_ptr<Source> source_of(Engine&& engine, const std::string& name = "engine") {
  using Plain = std::remove_reference_t<Engine>;
  struct Draw {
    std::uint64_t operator()() { return engine() - Plain::min(); }
    Engine engine;
  };
  const std::uint64_t largest = Plain::max() - Plain::min();
  const ValueType type{.width = int(std::bit_width(largest)),
                       .range = (largest & (largest + 1)) == 0 ? 0 : largest + 1};
  auto values = values_from(type, Draw{std::forward<Engine>(engine)});
  values->info.name = name;
  return bits_of(std::move(values));
}

}  // namespace bitassay
