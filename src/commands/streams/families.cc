#include "commands/streams/families.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "bitassay/compare.h"
#include "commands/compare/seeded_spec.h"
#include "core/base/fail.h"
#include "core/base/text.h"
#include "engine/catalog/lineage.h"
#include "engine/catalog/open.h"
#include "engine/catalog/privacy.h"
#include "input/files.h"
#include "input/reading.h"

namespace bitassay {
namespace {

constexpr std::size_t kMostOpenGenerators = 1'024;
constexpr std::size_t kMostOpenDescriptors = 64;

std::string name_of_family(const SourceSpec& spec) {
  if (spec.options.contains("name")) return spec.options.at("name");
  if (spec.kind == "exec") return "exec:" + without_arguments(spec.paths.at(0));
  if (spec.kind == "file") return spec.paths.at(0);
  std::vector<std::string> pairs;
  for (const std::string& path : spec.paths) pairs.push_back("path=" + path);
  for (const auto& [key, value] : without_commands(spec.options))
    pairs.push_back(spell_option(key, value));
  return fmt::format("{}{}{}", spec.kind, pairs.empty() ? "" : ":", fmt::join(pairs, ","));
}

// Returns how many there were.
std::uint64_t skip_values(ValueSource& values, std::uint64_t most) {
  std::vector<std::uint64_t> ignored(std::min<std::uint64_t>(most, 1 << 13));
  std::uint64_t done = 0;
  while (const std::uint64_t wanted = std::min<std::uint64_t>(most - done, ignored.size())) {
    const std::uint64_t count = values.read(std::span(ignored).first(wanted));
    done += count;
    if (count < wanted) break;
  }
  return done;
}

struct RowCursor {
  std::unique_ptr<ValueSource> values;
  Options options;
  std::uint64_t left_in_row = 0;
};

class RowValues final : public ValueSource {
 public:
  RowValues(RowCursor& cursor, std::uint64_t length) : cursor_(cursor) {
    skip_values(*cursor.values, std::exchange(cursor.left_in_row, length));
    info = cursor.values->info;
    info.size = length;
    type = cursor.values->type;
    type.block = type.row_length = 0;
  }

  std::uint64_t read(std::span<std::uint64_t> out) override {
    out = out.first(std::min<std::uint64_t>(out.size(), cursor_.left_in_row));
    const std::uint64_t count = out.empty() ? 0 : cursor_.values->read(out);
    cursor_.left_in_row -= count;
    return count;
  }
  [[nodiscard]] std::string locate(std::size_t index) const override {
    return cursor_.values->locate(index);
  }

 private:
  RowCursor& cursor_;
};

std::uint64_t count_rows(const ValueSource& values, std::size_t seeds) {
  const SourceInfo& info = values.info;
  if (info.supply == Supply::kGenerator)
    fail("{} is one stream; give a function that makes one from each seed", info.name);
  if (!info.size)
    fail("{} can be read only once, so its rows cannot be counted; save it to a file", info.name);
  const std::size_t block = std::max(values.type.row_length, values.type.block);
  if (block > 1) {
    if (*info.size % block != 0)
      fail("the rows of {} differ in length; cut them all to the shortest", info.name);
    const std::uint64_t rows = *info.size / block;
    if (seeds != 0 && seeds != rows)
      fail("{} has {}, and --seeds has {}; give one seed for each row, or none", info.name,
           count_of(rows, "row"), with_commas(seeds));
    return rows;
  }
  if (seeds == 0) {
    fail(
        "{} is not an array with rows. If it holds N streams one after another, give --seeds 1:N; "
        "or name a file for each seed, as 'stream{{seed}}.bin'",
        info.name);
  }
  if (*info.size % seeds != 0) {
    fail("{} holds {}, which {} cannot share evenly; check --seeds and --format", info.name,
         count_of(*info.size, "value"), count_of(seeds, "seed"));
  }
  return seeds;
}

// The reader of text sees only the start of a file, which need not hold even one long row. So this
// finds the rows of `values` in all of `numbers`, the same text, unless they are one line or
// column.
void measure_lines(ValueSource& numbers, ValueSource& values) {
  std::string line;
  std::uint64_t row_length = 0;
  std::uint64_t in_line = 0;
  const auto end_line = [&] {
    if (row_length != 0 && in_line != row_length) {
      fail(
          "{} has {}, and each row before it has {}; cut them all to the shortest, or name a file "
          "for each seed, as 'stream{{seed}}.txt'",
          line, count_of(in_line, "value"), with_commas(row_length));
    }
    row_length = std::exchange(in_line, 0);
  };
  std::vector<std::uint64_t> batch(1 << 13);
  std::uint64_t total = 0;
  for (std::size_t count = batch.size(); count == batch.size(); total += count) {
    count = numbers.read(batch);
    for (std::size_t done = 0; done < count;) {
      if (std::string place = numbers.locate(done); place != line) {
        end_line();
        if (row_length == 1) return;
        line = std::move(place);
      }
      const auto rest = std::views::iota(done, count);
      const auto is_in_line = [&](std::size_t index) { return numbers.locate(index) == line; };
      const auto more = std::size_t(std::ranges::partition_point(rest, is_in_line) - rest.begin());
      in_line += more;
      done += more;
    }
  }
  if (in_line == total) return;
  end_line();
  values.type.row_length = row_length;
  values.info.size = total;
}

StreamFamily rows_of_file(const SourceSpec& spec, std::vector<std::uint64_t> seeds) {
  Options options(spec.options);
  std::unique_ptr<ValueSource> values = input::values_of_files(spec.paths, options);
  const auto is_uncounted = [&] {
    return !values->info.size && values->info.supply == Supply::kFile;
  };
  if (is_uncounted() && spec.paths.size() == 1 && (seeds.empty() || values->type.row_length > 1)) {
    Options same(spec.options);
    if (const auto numbers =
            input::numbers_in_text(input::open_path(spec.paths[0], input::Hashing::kOff), same))
      measure_lines(*numbers, *values);
  }
  if (is_uncounted())
    values->info.size = skip_values(*input::values_of_files(spec.paths, options), UINT64_MAX);
  return streams::rows_of(std::move(values), std::move(seeds), std::move(options));
}

}  // namespace

StreamFamily row_family(std::unique_ptr<ValueSource> values, std::vector<std::uint64_t> seeds,
                        KeyValues options) {
  return streams::rows_of(std::move(values), std::move(seeds), Options(std::move(options)));
}

StreamFamily streams::rows_of(std::unique_ptr<ValueSource> values, std::vector<std::uint64_t> seeds,
                              Options options) {
  const std::uint64_t rows = count_rows(*values, seeds.size());
  if (rows < 2 || rows > kMaxStreams) {
    fail("{} has {}; give 2 to {} streams, one in each row", values->info.name,
         count_of(rows, "row"), with_commas(kMaxStreams));
  }
  const std::uint64_t length = *values->info.size / rows;
  const bool is_numbered = seeds.empty();
  if (is_numbered)
    seeds = std::views::iota(std::uint64_t{0}, rows) | std::ranges::to<std::vector>();
  const auto cursor = std::make_shared<RowCursor>(std::move(values), std::move(options));
  const auto open = [cursor, length](std::uint64_t /*seed*/) {
    auto row =
        input::to_bits({.values = std::make_unique<RowValues>(*cursor, length)}, cursor->options);
    finish_opening(row->info, cursor->options);
    return row;
  };
  return {.name = cursor->options.text("name").value_or(cursor->values->info.name),
          .open = open,
          .seeds = std::move(seeds),
          .are_rows = true,
          .has_row_numbers = is_numbered,
          .files = [cursor] {
            skip_values(*cursor->values, UINT64_MAX);
            return cursor->values->files();
          }};
}

StreamFamily stream_family(SourceSpec spec, std::vector<std::uint64_t> seeds,
                           const Catalog& catalog) {
  const bool is_marked = marks_seed(spec);
  if (spec.kind == "file" && !is_marked) {
    StreamFamily family = rows_of_file(spec, std::move(seeds));
    family.spec = std::move(spec);
    return family;
  }
  if (spec.kind == "exec" && !is_marked)
    fail("the command has no {{seed}} in it; write 'exec:./my-generator --seed {{seed}}'");
  check_seed_is_open(spec);
  const std::string root = root_of(spec).kind;
  const bool has_descriptor = root == "exec" || root == "file";
  return {.name = name_of_family(spec),
          .open = [spec, &catalog](
                      std::uint64_t seed) { return open_source(with_seed(spec, seed), catalog); },
          .seeds = std::move(seeds),
          .is_concurrent = lazy_source(with_seed(spec, 1), catalog).is_reusable,
          .most_open = has_descriptor ? kMostOpenDescriptors : kMostOpenGenerators,
          .spec = spec};
}

}  // namespace bitassay
