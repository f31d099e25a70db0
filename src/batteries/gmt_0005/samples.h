#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "bitassay/battery.h"

namespace bitassay::gmt_0005 {

inline constexpr const char* kId = "gmt-0005";
inline constexpr const char* kTitle = "GM/T 0005-2021";
inline constexpr std::uint64_t kStandardSamples = 1'000;

// How the input is cut into samples. Several files are one sample each.
class Samples {
 public:
  // Throws at a length that the standard does not have.
  explicit Samples(const Assignment& job);

  [[nodiscard]] std::uint64_t bits() const { return bits_; }
  [[nodiscard]] Extent extent() const;
  [[nodiscard]] std::string shortage(std::uint64_t available) const;
  // Throws at a file of the wrong length. Some lengths are known only once they have been read.
  void check_files(const SourceInfo& source) const;

 private:
  // The option that sets `bits` or `sequences` for this battery, for messages.
  [[nodiscard]] std::string option(std::string_view name, std::uint64_t value) const;

  bool has_company_;
  bool is_length_given_;
  std::uint64_t bits_;
  std::uint64_t count_;  // Or kAllSequences.
};

}  // namespace bitassay::gmt_0005
