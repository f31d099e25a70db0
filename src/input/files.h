#pragma once

#include <memory>
#include <string>
#include <vector>

#include "bitassay/source.h"

// Several files as one stream, each read in its own format. All are opened and checked beforehand.
namespace bitassay::input {

std::unique_ptr<Source> bits_of_files(const std::vector<std::string>& paths, Options& options);
std::unique_ptr<ValueSource> values_of_files(const std::vector<std::string>& paths,
                                             Options& options);

}  // namespace bitassay::input
