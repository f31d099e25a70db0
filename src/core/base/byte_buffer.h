#pragma once

#include <boost/core/noinit_adaptor.hpp>
#include <cstdint>
#include <vector>

namespace bitassay {

// For bytes that are about to be read into it: growing it does not clear them first.
using ByteBuffer = std::vector<std::uint8_t, boost::noinit_adaptor<std::allocator<std::uint8_t>>>;

}  // namespace bitassay
