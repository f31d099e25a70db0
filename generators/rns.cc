#include <fmt/ranges.h>
#include <algorithm>
#include <bit>
#include <numeric>

#include "core/base/fail.h"
#include "core/base/read_file.h"
#include "core/base/sha256.h"
#include "core/bits/take_front.h"
#include "generators.h"
#include "rns_model.h"

namespace bitassay::generators {
namespace {

// Draws from its base, and looks each draw up.
class RnsValues final : public ValueSource {
 public:
  using Draw = std::function<std::size_t(std::span<std::uint64_t>)>;

  RnsValues(RnsTable table, Draw base, std::vector<FileDigest> files)
      : ValueSource(), table_(std::move(table)), base_(std::move(base)), files_(std::move(files)) {
    mapping = {table_.size() - 1,
               [this](std::uint64_t draw) { return std::vector<std::uint64_t>{table_[draw]}; }};
  }

  std::uint64_t read(std::span<std::uint64_t> out) override {
    return take_refilling(unread_, out, [&] { refill(); });
  }
  [[nodiscard]] std::vector<FileDigest> files() const override { return files_; }

 private:
  // A word gives four draws of 16 bits if the domain divides 2^16, or else two of 32 bits by
  // Lemire's rejection method. Its low bits come first.
  void refill() {
    const std::span words = std::span(words_).first(base_(words_));
    const std::uint64_t domain = table_.size();
    const std::uint32_t* table = table_.data();
    std::uint32_t* out = values_.data();
    if (0x10000 % domain == 0) {
      for (const std::uint64_t word : words) {
        for (const int shift : {0, 16, 32, 48})
          *out++ = table[(word >> shift & 0xFFFF) * domain >> 16];
      }
    } else {
      const std::uint32_t surplus = (std::uint64_t{1} << 32) % domain;
      for (const std::uint64_t word : words) {
        for (const int shift : {0, 32}) {
          const std::uint64_t product = (word >> shift & 0xFFFFFFFF) * domain;
          if (std::uint32_t(product) >= surplus) *out++ = table[product >> 32];
        }
      }
    }
    unread_ = {values_.data(), out};
    if (unread_.empty() && words.size() == words_.size()) {
      fail("{}: its base is stuck on words that give no draw in this domain; test the base itself",
           info.name);
    }
  }

  RnsTable table_;
  Draw base_;
  std::vector<FileDigest> files_;
  std::array<std::uint64_t, 512> words_{};
  std::array<std::uint32_t, 4 * 512> values_{};
  std::span<const std::uint32_t> unread_;
};

RnsTable choose_table(const RnsModel& model, std::uint64_t domain, const std::string& stage) {
  if (domain < kSmallestDomain || domain > kLargestDomain)
    fail("domain is {}; give {} to {}", domain, kSmallestDomain, kLargestDomain);
  const auto& domains = model.recipe.domains;
  const auto found = std::ranges::find(domains, domain);
  if (found == domains.end()) {
    fail(
        "this model has no table for domain={}; give {}, or make one with `bitassay train rns "
        "--domains {}`",
        domain, fmt::join(domains, " or "), domain);
  }
  if (stage == "full") return model.tables[found - domains.begin()];
  if (stage == "residues") return tabulate_residues(model.recipe.moduli, domain);
  if (stage != "base") fail("stage is '{}'; give base, residues or full", stage);
  RnsTable same(domain);
  std::iota(same.begin(), same.end(), 0);
  return same;
}

std::unique_ptr<ValueSource> open_rns(std::uint64_t seed, Options& options, OpenBase open_base) {
  const auto path = options.text("model");
  const std::string content =
      path ? read_file(*path, kLargestRnsFile) : std::string(built_in_rns());
  const RnsModel model = parse_rns_model(content, path.value_or("the built-in model"));
  std::vector<FileDigest> files;
  if (path) files.push_back({*path, content.size(), sha256_of(content)});

  const std::uint64_t domain = options.count("domain", model.recipe.domains[0]);
  RnsTable table = choose_table(model, domain, options.text("stage").value_or("full"));
  ValueType type{.width = int(std::bit_width(domain - 1))};
  if (const auto text = options.text("width")) {
    const std::uint64_t width = parse_count(*text, "width");
    if (width < std::uint64_t(type.width) || width > 32)
      fail("width is {}; give {} to 32", width, type.width);
    type.width = int(width);
    for (std::uint32_t& value : table) value = (std::uint64_t{value} << width) / domain;
  } else if (!std::has_single_bit(domain)) {
    type.range = domain;
    type.first = 1;
  }
  RnsValues::Draw draw;
  if (const auto text = options.text("base")) {
    const Base base = open_base(*text, seed, false);
    files.append_range(base.files);
    draw = [bits = base.bits](std::span<std::uint64_t> out) { return read_words(*bits, out); };
  } else {
    draw = [words = std::shared_ptr(pcg64().open(seed, options))](std::span<std::uint64_t> out) {
      return words->read(out);
    };
  }
  auto values = std::make_unique<RnsValues>(std::move(table), std::move(draw), std::move(files));
  values->type = type;
  return values;
}

}  // namespace

GeneratorKind rns(OpenBase open_base) {
  return {
      .name = "rns",
      .summary = "PCG64 through the RNS ensemble's table: base=, model=, domain=, stage=, width=",
      .default_seed = 999,
      .open = std::bind_back(open_rns, open_base)};
}

}  // namespace bitassay::generators
