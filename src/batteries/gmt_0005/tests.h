#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "bitassay/test.h"

namespace bitassay::gmt_0005 {

// The standard gives parameters for these sample lengths only.
inline constexpr std::array<std::uint64_t, 3> kSampleLengths{20'000, 1'000'000, 100'000'000};

// How far a perfect source's P and Q values are from uniform, where that changes the rule's
// false-alarm rate.
struct Misfit {
  double rejections = 0.01;  // The share of P below 0.01.
  double bins = 0;           // What each sample adds to the mean of the chi-square of the Q values.
};

struct TestEntry {
  const char* name;
  const char* summary;
  std::unique_ptr<Test> (*make)(Shape);
  // For each of kSampleLengths, the parameters that it runs with. A test with no parameter has {0},
  // and an empty list means that it does not run at that length.
  std::array<std::vector<int>, 3> parameters = {{{0}, {0}, {0}}};
  const char* letter = nullptr;  // Of the parameter, if the labels name it.
  bool is_normal = false;        // The statistic is normal, and PValue::lean has its sign.
  std::vector<const char*> rows = {""};
  std::array<Misfit, 3> misfits = {};
};

// In the standard's order.
std::span<const TestEntry> all_tests();

// Q is the upper tail of a normal statistic, where P is both tails. Otherwise they are equal.
double q_value(const TestEntry& test, const PValue& p);

struct Values {
  double p;
  double q;
};

// One test's rows on one sample of any length, as in the standard's worked examples.
std::vector<Values> test_sample(std::string_view name, int parameter, BitView bits);

// Those that SP 800-22 does not have.
std::unique_ptr<Test> make_poker(Shape shape);
std::unique_ptr<Test> make_runs_distribution(Shape shape);
std::unique_ptr<Test> make_binary_derivative(Shape shape);
std::unique_ptr<Test> make_autocorrelation(Shape shape);

}  // namespace bitassay::gmt_0005
