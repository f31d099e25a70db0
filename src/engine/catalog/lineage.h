#pragma once

#include <optional>
#include <string>

#include "base.h"
#include "bitassay/catalog.h"

// A learned generator draws from another source, its base, which `input=` or `base=` may name.
namespace bitassay {

inline constexpr const char* kOnnxKind = "onnx";

// Null unless it is one of bitassay's own, or a user's ONNX model.
const GeneratorKind* built_in_generator(const std::string& name);

// Whether it takes the options of docs/models.md.
inline bool is_network(const SourceSpec& spec) {
  return spec.kind == kOnnxKind ||
         (spec.kind.starts_with("wgan") && built_in_generator(spec.kind) != nullptr);
}

// The base that the source's options name, if any.
std::optional<SourceSpec> base_of(const SourceSpec& spec);
// The base of its base, and so on to the end. A source with no base is its own root.
SourceSpec root_of(SourceSpec spec);

// For a model that runs elsewhere, as in Python: a spec with only the options that say what it is
// fed.
SourceSpec input_alone(KeyValues options);

// A network that is fed a counter or a constant.
bool has_fixed_input(const SourceSpec& spec);
// For a spec with no seed: whether it is a model whose input no seed would change.
bool ignores_seed(const SourceSpec& spec);

// Whether a generator gives the same values again, and opening it runs no command and no plugin.
bool is_repeatable(const SourceSpec& generator, const Catalog& catalog = Catalog::built_in());

// Implements generators::OpenBase.
generators::Base open_base(const std::string& text, std::uint64_t seed, bool keeps_floats);

// As "key=value", in the form that parse_source() reads.
std::string spell_option(const std::string& key, const std::string& value);
inline bool may_name_source(std::string_view key) { return key == "input" || key == "base"; }

}  // namespace bitassay
