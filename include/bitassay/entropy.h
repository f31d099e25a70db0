#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bitassay/audit.h"
#include "bitassay/catalog.h"
#include "bitassay/min_entropy.h"

// The min-entropy of a noise source, by NIST SP 800-90B: docs/entropy.md.
namespace bitassay {

inline constexpr std::uint64_t kFewestSamples = 20;
inline constexpr std::uint64_t kStandardSamples = 1'000'000;  // What the standard asks for.
inline constexpr std::uint64_t kMostSamples = 100'000'000;

struct EntropySettings {
  enum class Track { kNonIid, kIid, kBoth };

  Track track = Track::kNonIid;  // With both, the non-IID estimate is the answer.
  bool conditioned = false;      // Assesses the bitstring alone.
  bool truncate = false;         // Keeps only the bitstring's first million bits.
  std::optional<double> claim = std::nullopt;
  // Default: all of a file or a pipe, and a million from a generator or a device.
  std::optional<std::uint64_t> count = std::nullopt;
  bool low_bits = false;  // Also assesses the lowest 1, 2, 3 and so on of each sample's bits.
  std::optional<SourceSpec> restart = std::nullopt;  // 1,000 restarts of 1,000 samples.
  std::optional<entropy::Conditioner> conditioner = std::nullopt;
  std::uint64_t shuffle_seed = 0;
  int health_alpha = 20;  // The health tests' false-alarm rate is 2 to the minus this.
  KeyValues notes = {};
  bool show_command = false;  // Keeps an exec: command's arguments in the result.
  unsigned threads = 0;
  // Called from one thread at a time. It may throw, to stop the work.
  std::function<void(std::string_view stage, double share_done)> on_progress = nullptr;
};

// Samples that were read, without the samples themselves.
struct CaptureInfo {
  SourceInfo source = {};
  std::vector<FileDigest> files = {};
  std::string sha256 = {};  // Of the samples, one to a byte.
  std::uint64_t samples = 0;
  int width = 0;
  int values = 0;  // How many differ.
};

struct IidAssessment {
  entropy::MinEntropy estimate;  // It stands only if the tests pass.
  entropy::IidTests tests;
};

// A million of the samples, or their low bits, assessed alone.
struct PartEstimate {
  std::uint64_t offset = 0;
  int width = 0;
  double entropy = 0;
  std::string estimator = {};  // The key of the one that set it.
};

struct EntropyAssessment {
  EntropySettings settings = {};
  std::optional<CaptureInfo> capture = std::nullopt;
  std::optional<entropy::MinEntropy> non_iid = std::nullopt;
  std::optional<IidAssessment> iid = std::nullopt;
  std::optional<entropy::PerfectScore> perfect = std::nullopt;
  std::vector<PartEstimate> drift = {};  // From two million samples on.
  std::vector<PartEstimate> low_bits = {};
  std::optional<CaptureInfo> restart_capture = std::nullopt;
  std::optional<entropy::Restart> restart = std::nullopt;
  std::optional<entropy::Restart> restart_iid = std::nullopt;
  std::optional<entropy::Health> health = std::nullopt;
  std::optional<entropy::Conditioning> conditioning = std::nullopt;
  std::vector<std::string> notes = {};  // What a reader needs to weigh the answer.
  std::string version = {};
  std::string time = {};
  std::string platform = {};

  // Those of the track that gives the answer, or null.
  [[nodiscard]] const entropy::MinEntropy* main_estimate() const;
  [[nodiscard]] const entropy::Restart* main_restart() const;
  // Whether the IID track gives the answer, and the samples or the restarts fail its tests.
  [[nodiscard]] bool is_refuted_as_iid() const;
  // The answer, in bits a sample. Empty for a conditioner alone, or if a test leaves none.
  [[nodiscard]] std::optional<double> min_entropy() const;
  // Empty without a claim, and for a restart test alone, which takes the claim as its start.
  [[nodiscard]] std::optional<bool> meets_claim() const;
  [[nodiscard]] bool passed() const;
};

// Throws at the mistakes that can be seen without any input. assess_entropy() does this too.
void check_settings(const EntropySettings& settings, std::size_t sources);

// An assessment of each source. With no source there is one, of the settings' restart data or
// conditioner. Throws Error if it cannot judge.
std::vector<EntropyAssessment> assess_entropy(const std::vector<SourceSpec>& sources,
                                              const EntropySettings& settings = {},
                                              const Catalog& catalog = Catalog::built_in());

// Of samples in memory, one to a byte. A width of 0 stands for that of the largest.
EntropyAssessment assess_entropy(std::span<const std::uint8_t> samples, int width,
                                 const EntropySettings& settings = {});

std::string to_table(const std::vector<EntropyAssessment>& assessments);
std::string to_json(const std::vector<EntropyAssessment>& assessments);
// In the layout of NIST's programs. Both throw unless it is the work of just one of them.
std::string to_nist_json(const EntropyAssessment& assessment);
void check_fits_nist_json(const EntropySettings& settings, std::size_t sources);

}  // namespace bitassay
