#include "batteries/gmt_0005/samples.h"

#include <fmt/ranges.h>
#include <algorithm>

#include "batteries/common/own_rule.h"
#include "batteries/gmt_0005/tests.h"
#include "core/base/fail.h"
#include "core/base/text.h"

namespace bitassay::gmt_0005 {
namespace {

constexpr std::uint64_t kUsualLength = kSampleLengths[1];
constexpr const char* kLengthsInWords = "20,000, 1,000,000 or 100,000,000 bits";

bool is_sample_length(std::uint64_t bits) { return std::ranges::count(kSampleLengths, bits) > 0; }

// When another battery runs too, a --bits that this standard does not allow is taken to be for that
// one.
bool gives_length(const Assignment& job) {
  return job.settings.bits &&
         (job.has_own_bits || !job.has_company || is_sample_length(*job.settings.bits));
}

// The standard's length that most of the files have, so that an error names only the files that
// differ.
std::uint64_t length_of(std::span<const SourcePart> files) {
  const auto files_with = [&](std::uint64_t bits) {
    return std::pair(std::ranges::count(files, bits, &SourcePart::size), bits == kUsualLength);
  };
  return std::ranges::max(kSampleLengths, {}, files_with);
}

}  // namespace

Samples::Samples(const Assignment& job)
    : has_company_(job.has_company),
      is_length_given_(gives_length(job)),
      bits_(is_length_given_ ? *job.settings.bits : length_of(job.source.info.parts)),
      count_(job.settings.sequences.value_or(job.source.info.parts.empty() ? kStandardSamples
                                                                           : kAllSequences)) {
  if (!is_sample_length(bits_)) {
    fail("{} has parameters only for samples of {}, not {}; give {}", kTitle, kLengthsInWords,
         with_commas(bits_), option("bits", kUsualLength));
  }
  check_files(job.source.info);
}

Extent Samples::extent() const {
  return count_ == kAllSequences ? Extent{bits_} : Extent{bits_ * count_, bits_ * count_};
}

std::string Samples::shortage(std::uint64_t available) const {
  const std::uint64_t count = count_ == kAllSequences ? 1 : count_;
  std::string text = common::describe_need(kTitle, bits_ * count, available);
  text.insert(text.find(';'),
              fmt::format(" for {} of {}", count_of(count, "sample"), count_of(bits_, "bit")));
  if (available >= count * kSampleLengths[0]) {
    text += ", or test shorter samples with " +
            option("bits", kSampleLengths[available >= count * kUsualLength ? 1 : 0]);
  }
  if (available >= bits_) text += ", or test fewer with " + option("sequences", available / bits_);
  return text;
}

void Samples::check_files(const SourceInfo& source) const {
  std::vector<std::string> odd;
  for (const auto& [name, size] : source.parts) {
    if (!size || *size == bits_ || (is_length_given_ && *size > 0 && *size % bits_ == 0)) continue;
    odd.push_back(fmt::format("{} holds {}", name, count_of(*size, "bit")));
  }
  if (odd.empty()) return;
  constexpr std::size_t kMostNamed = 3;
  const std::size_t named = std::min(odd.size(), kMostNamed);
  const bool all_are_odd = odd.size() == source.parts.size() && !is_length_given_;
  fail("{} takes each file as a sample of {}, but {}{}; {}", kTitle,
       all_are_odd ? kLengthsInWords : count_of(bits_, "bit"),
       fmt::join(std::span(odd).first(named), ", "),
       odd.size() > named
           ? fmt::format(", and {} too", count_of(odd.size() - named, "more file") + " differ")
           : "",
       all_are_odd ? "if they hold shorter samples back to back, give their length as in " +
                         option("bits", kSampleLengths[0])
                   : "replace each such file, or leave it out");
}

std::string Samples::option(std::string_view name, std::uint64_t value) const {
  return has_company_ ? fmt::format("--set {}.{}={}", kId, name, value)
                      : fmt::format("--{} {}", name, value);
}

}  // namespace bitassay::gmt_0005
