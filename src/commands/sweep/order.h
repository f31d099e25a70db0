#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace bitassay::history {

// Where a checkpoint stands among the others. One is known to come after another only if they are
// in the same series, and its rank is higher.
struct Place {
  enum class Kind {
    kBestCopy,  // A copy such as model_best, which is in no series with others.
    kUnknown,   // It is a series of its own.
    kOrdered,
  };

  Kind kind = Kind::kUnknown;
  std::size_t series = 0;  // Those of one training run have consecutive numbers.
  std::size_t rank = 0;
  std::optional<std::uint64_t> iteration = std::nullopt;
};

// From their paths alone.
std::vector<Place> places_of(std::span<const std::string> paths);

}  // namespace bitassay::history
