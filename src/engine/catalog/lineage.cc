#include "engine/catalog/lineage.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "engine/catalog/open.h"
#include "generators.h"
#include "input/byte_stream.h"
#include "input/reading.h"
#include "model_input.h"

namespace bitassay {
namespace {

bool is_stored_file(const SourceSpec& spec) {
  std::error_code ignored;
  return spec.kind == "file" && spec.paths.at(0) != "-" &&
         !std::filesystem::is_other(spec.paths[0], ignored);
}

}  // namespace

const GeneratorKind* built_in_generator(const std::string& name) {
  static const GeneratorKind kOnnx = generators::onnx_model(open_base);
  if (name == kOnnxKind) return &kOnnx;
  const auto& all = Catalog::built_in().generators;
  const auto found = std::ranges::find(all, name, &GeneratorKind::name);
  return found == all.end() ? nullptr : &*found;
}

std::optional<SourceSpec> base_of(const SourceSpec& spec) {
  if (built_in_generator(spec.kind) == nullptr) return std::nullopt;
  const auto input = spec.options.find("input");
  const bool names_source =
      input != spec.options.end() && !generators::is_built_in_input(input->second);
  const auto named = names_source ? input : spec.options.find("base");
  if (named == spec.options.end()) return std::nullopt;
  SourceSpec base = parse_source(named->second);
  if (base.kind != "file" && base.kind != "exec" && spec.options.contains("seed"))
    base.options.try_emplace("seed", spec.options.at("seed"));
  return base;
}

SourceSpec root_of(SourceSpec spec) {
  while (auto base = base_of(spec)) spec = std::move(*base);
  return spec;
}

SourceSpec input_alone(KeyValues options) {
  static constexpr std::array kKept{"input", "base", "seed", "shape", "window", "bit-order"};
  std::erase_if(options,
                [](const auto& option) { return !std::ranges::contains(kKept, option.first); });
  return {.kind = kOnnxKind, .options = std::move(options)};
}

bool has_fixed_input(const SourceSpec& spec) {
  if (!is_network(spec) || !spec.options.contains("input")) return false;
  const std::string& input = spec.options.at("input");
  return generators::is_built_in_input(input) && !generators::find_latent(input);
}

bool ignores_seed(const SourceSpec& spec) {
  const auto base = base_of(spec);
  if (!base) return has_fixed_input(spec);
  return is_stored_file(*base) || base->options.contains("seed") || ignores_seed(*base);
}

bool is_repeatable(const SourceSpec& generator, const Catalog& catalog) {
  if (const auto base = base_of(generator)) return is_stored_file(*base) || is_repeatable(*base);
  const auto kind = std::ranges::find(catalog.generators, generator.kind, &GeneratorKind::name);
  return kind == catalog.generators.end() ? generator.kind == kOnnxKind : kind->repeatable;
}

generators::Base open_base(const std::string& text, std::uint64_t seed, bool keeps_floats) {
  SourceSpec spec = parse_source(text);
  if (spec.kind != "file" && spec.kind != "exec")
    spec.options.try_emplace("seed", fmt::to_string(seed));
  Options options(spec.options);
  keeps_floats &= !spec.options.contains("window");
  input::Reading reading =
      spec.kind == "file"
          ? input::read_stream(input::open_path(spec.paths[0], input::Hashing::kOff), options,
                               keeps_floats)
          : read_live(spec, options, Catalog::built_in(), keeps_floats);
  generators::Base base;
  const auto finish = [&](auto& stream) {
    finish_opening(stream.info, options);
    base.name = stream.info.name;
    // The generator may read only a part of the file, so the whole is hashed separately.
    base.files = is_stored_file(spec)  ? std::vector{input::digest_file(spec.paths[0])}
                 : spec.kind == "file" ? std::vector<FileDigest>()
                                       : stream.files();
  };
  if (keeps_floats && reading.values && reading.values->type.is_float) {
    finish(*(base.floats = std::move(reading.values)));
  } else {
    finish(*(base.bits = input::to_bits(std::move(reading), options)));
  }
  return base;
}

std::string spell_option(const std::string& key, const std::string& value) {
  return may_name_source(key) && value.contains(',') ? fmt::format("{}=({})", key, value)
                                                     : fmt::format("{}={}", key, value);
}

}  // namespace bitassay
