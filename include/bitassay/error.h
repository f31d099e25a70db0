#pragma once

#include <stdexcept>

namespace bitassay {

// Bad usage or bad input. The message names the cause and the way out, and is fit to show as is.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace bitassay
