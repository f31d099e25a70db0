#include "input/stated_law.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/base/fail.h"
#include "core/base/text.h"
#include "core/bits/adapter.h"
#include "core/bits/window.h"
#include "input/integers.h"
#include "input/labels.h"

namespace bitassay::input {
namespace {

// Lists the file of weights among the input's files, since the result depends on it.
class WithWeightsFile final : public Adapter<ValueSource, ValueSource> {
 public:
  WithWeightsFile(std::unique_ptr<ValueSource> values, FileDigest file)
      : Adapter(std::move(values)), file_(std::move(file)) {
    type = inner().type;
  }

  std::uint64_t read(std::span<std::uint64_t> out) override { return inner().read(out); }
  [[nodiscard]] std::vector<FileDigest> files() const override {
    std::vector<FileDigest> all = inner().files();
    all.push_back(file_);
    return all;
  }

 private:
  FileDigest file_;
};

Law law_of_range(const std::string& text) {
  const Range range = parse_range(text);
  return {.last = std::uint64_t(range.high - range.low), .first = std::int64_t(range.low)};
}

std::size_t draws_in(const ValueSource& values, const std::string& text) {
  const std::uint64_t draws = parse_count(text, "--draws");
  const std::size_t row = values.type.row_length;
  if (draws > 1 && row > 1 && row % draws != 0 && draws % row != 0) {
    fail(
        "{0} has {1} values in each row, and --draws is {2}. Choose a draw's columns, as with "
        "--column {3}:{1} for the last ones, or give --draws {1} if a row is one draw",
        values.info.name, row, draws, row - std::min<std::uint64_t>(row, draws) + 1);
  }
  return draws;
}

std::unique_ptr<Source> coded_bits(std::unique_ptr<ValueSource> values, Options& options) {
  const auto refuse_beside = [&](const char* law, std::initializer_list<const char*> others) {
    for (const char* other : others) {
      if (options.values().contains(other)) fail("give {} or --{}, not both", law, other);
    }
  };
  if (const auto distribution = if_given(options, "distribution")) {
    refuse_beside("--distribution", {"window", "bit-order", "range", "labels", "weights", "draws"});
    return bits_under({.distribution = *distribution}, std::move(values));
  }
  refuse_beside("the outcomes' chances", {"window", "bit-order", "width"});
  Law law;
  if (const auto range = if_given(options, "range")) {
    law = law_of_range(*range);
  } else if (!has_labels(options)) {
    fail("--draws needs the outcomes that are drawn; add --range LO:HI, or --labels");
  }
  if (const auto file = read_outcomes(options, law))
    values = std::make_unique<WithWeightsFile>(std::move(values), *file);
  if (const auto draws = if_given(options, "draws")) law.draws = draws_in(*values, *draws);
  return bits_under(std::move(law), std::move(values));
}

}  // namespace

bool has_own_coding(const Options& options) {
  return std::ranges::any_of(std::array{"distribution", "draws", "labels", "weights"},
                             [&](const char* key) { return options.values().contains(key); });
}

bool could_be_draws(const ValueType& type, const Options& options) {
  return type.row_length > 1 && !options.values().contains("draws") &&
         !options.values().contains("window");
}

void refuse_draws(const std::string& name, const ValueType& type,
                  std::span<const std::uint64_t> first) {
  const std::size_t size = type.row_length;
  const double range = type.range != 0 ? double(type.range) : std::ldexp(1.0, type.width);
  const std::size_t rows = first.size() / size;
  if (rows == 0 || double(size) > range) return;
  double log_chance = 0;  // That a row of independent values has no repeat.
  for (std::size_t i = 1; i < size; ++i) log_chance += std::log1p(-double(i) / range);
  if (double(rows) * log_chance > std::log(1e-6)) return;
  for (std::size_t start = 0; start < rows * size; start += size) {
    std::vector<std::uint64_t> row(std::from_range, first.subspan(start, size));
    std::ranges::sort(row);
    if (std::ranges::adjacent_find(row) != row.end()) return;
  }
  fail(
      "no row repeats a value in the first {} of {}, though chance would make {:.2g}% of them. Add "
      "--draws {} if each row is a draw or a shuffle, or --draws 1 if the values are meant to be "
      "independent",
      count_of(rows, "row"), name, std::min(-100 * std::expm1(log_chance), 99.0), size);
}

std::unique_ptr<Source> bits_as_stated(std::unique_ptr<ValueSource> values, Options& options) {
  if (has_own_coding(options)) return coded_bits(std::move(values), options);
  const Window window = choose_window(*values, options.text("window"), options.text("bit-order"));
  std::optional<Law> law = law_of(window);
  // It is not asked for here, so that a generator still refuses it.
  const auto range = options.values().find("range");
  if (range != options.values().end() && !options.text("window") && !values->type.is_float)
    law = law_of_range(range->second);
  return apply_window(std::move(values), window, std::move(law));
}

}  // namespace bitassay::input
