// Runs the battery on a standard engine, through the C++ interface.

#include <bitassay/bitassay.h>

#include <iostream>
#include <random>

int main() try {
  const auto source = bitassay::source_of(std::mt19937_64(7), "std::mt19937_64");
  const bitassay::Result result = bitassay::run(*source, {.sequences = 100});
  std::cout << bitassay::to_table(result);
  return result.verdict.passed ? 0 : 1;
} catch (const bitassay::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
