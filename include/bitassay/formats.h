#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "bitassay/catalog.h"

namespace bitassay {

// Those before kInt hold plain bits, and the rest values.
enum class Encoding {
  kBytes,
  kBits,
  kBitPerByte,
  kHex,
  kBase64,
  kInt,
  kFloat,
  kRaw,
  kNpy,
  kDieharder,
};

struct Format {
  std::string_view name;
  std::string_view summary;
  Encoding encoding = Encoding::kRaw;
  int width = 0;  // The rest is for kRaw.
  bool is_float = false;
  bool is_signed = false;
  bool big_endian = false;
};

std::span<const Format> formats();
// In any letter case. Raw formats take "le" or "be" after their name.
Format find_format(std::string_view name);

// How much to generate: bits, values, or with neither, no end.
struct Amount {
  std::optional<std::uint64_t> bits = std::nullopt;
  std::optional<std::uint64_t> values = std::nullopt;
};

// Passes a generator's output, in the format, to `write` piece by piece.
void generate(SourceSpec generator, const Format& format, Amount amount,
              const std::function<void(std::string_view)>& write,
              const Catalog& catalog = Catalog::built_in());

}  // namespace bitassay
