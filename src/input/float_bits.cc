#include "input/float_bits.h"

#include "bits/adapter.h"
#include "bits/floats.h"
#include "bits/window.h"

namespace bitassay::input {
namespace {

class FloatBits final : public Adapter<ValueSource, ValueSource> {
 public:
  explicit FloatBits(std::unique_ptr<ValueSource> floats) : Adapter(std::move(floats)) {
    type.width = 1;
  }

  std::uint64_t read(std::span<std::uint64_t> out) override {
    out = out.first(inner().read(out));
    check_finite(inner(), out);
    for (std::uint64_t& pattern : out) {
      const double value = float_value(pattern, inner().type.width);
      if (value != 0 && value != 1) demand_window(inner().info.name);
      pattern = std::uint64_t(value);
    }
    return out.size();
  }
};

}  // namespace

std::unique_ptr<ValueSource> floats_as_bits(std::unique_ptr<ValueSource> floats) {
  return std::make_unique<FloatBits>(std::move(floats));
}

}  // namespace bitassay::input
