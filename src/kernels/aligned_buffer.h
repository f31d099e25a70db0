#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <vector>

namespace bitassay::kernels {

// Aligned to a cache line, which also suits every vector width and FFTW.
template <class T>
using AlignedBuffer = std::vector<T, boost::alignment::aligned_allocator<T, 64>>;

}  // namespace bitassay::kernels
