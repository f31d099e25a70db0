#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bitassay/rns.h"
#include "learn/ml/classifiers.h"

// The RNS-ensemble generator's map from a draw to a value, and its file (docs/rns.md).
namespace bitassay::generators {

inline constexpr std::uint64_t kSmallestDomain = 16;
inline constexpr std::uint64_t kLargestDomain = 1 << 20;
inline constexpr std::size_t kMostModuli = 16;

// For each draw, from 0, its value. It is a permutation.
using RnsTable = std::vector<std::uint32_t>;

struct Ensemble {
  ml::Logistic logistic;
  ml::Forest forest;
  ml::Svm svm;
};

// Each integer and its residues, scaled to [0, 1].
ml::Points rns_features(std::span<const std::uint64_t> integers,
                        std::span<const std::uint64_t> moduli);

// The features of 1 to `domain`.
ml::Points domain_features(std::span<const std::uint64_t> moduli, std::uint64_t domain);

// Each ranks the members of a domain, by the ensemble's predicted probability or by their residues
// alone. A member's value is mix_place() of its rank.
RnsTable tabulate(std::span<const double> chances);
RnsTable tabulate_residues(std::span<const std::uint64_t> moduli, std::uint64_t domain);

// A fixed bijection of 0 to domain - 1, with good avalanche.
std::uint32_t mix_place(std::uint32_t place, std::uint64_t domain);

struct RnsModel {
  RnsRecipe recipe;
  Ensemble ensemble;
  std::vector<RnsTable> tables;  // One for each of the recipe's domains.
};

inline constexpr std::size_t kLargestRnsFile = 256 << 20;
std::string to_file_content(const RnsModel& model);
// Throws if the content is damaged. `name` stands in the error message.
RnsModel parse_rns_model(std::string_view content, const std::string& name);

// models/rns.rns, which the build turns into a source file.
std::string_view built_in_rns();

}  // namespace bitassay::generators
