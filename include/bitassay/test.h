#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <typeindex>
#include <unordered_map>
#include <vector>

#include "bitassay/bits.h"
#include "bitassay/source.h"

namespace bitassay {

// The sequence under test, with the work that tests share on it. Each thread has one.
class Sequence {
 public:
  void reset(BitView bits) {
    bits_ = bits;
    ++serial_;
  }
  [[nodiscard]] BitView bits() const { return bits_; }
  // Differs from one sequence to the next, so that a workspace can tell when it is stale.
  [[nodiscard]] std::uint64_t serial() const { return serial_; }

  // This thread's one T, default-constructed at first use and kept between sequences.
  template <class T>
  T& workspace() {
    std::shared_ptr<void>& slot = workspaces_[typeid(T)];
    if (!slot) slot = std::make_shared<T>();
    return *static_cast<T*>(slot.get());
  }

  // Count(bits()), computed once a sequence however many tests ask.
  template <auto Count>
  const auto& shared() {
    auto& memo = workspace<Memo<Count>>();
    if (memo.serial != serial_) memo = {serial_, Count(bits_)};
    return memo.value;
  }

 private:
  template <auto Count>
  struct Memo {
    std::uint64_t serial = 0;
    decltype(Count(BitView{})) value{};
  };

  BitView bits_;
  std::uint64_t serial_ = 0;
  std::unordered_map<std::type_index, std::shared_ptr<void>> workspaces_;
};

struct PValue {
  double standard = 1;          // What NIST STS 2.1.2 computes.
  double corrected = standard;  // Without its known inaccuracies. The verdict uses this one.
  double lean = 0;              // Its sign says on which side of the ideal the statistic fell.
};

// How far from uniform a perfect source's corrected p-values may be (docs/calibration.md).
struct Tolerance {
  double grain = 0.01;  // Bounds |P(p < t) - t|.
  double skew = 0.02;   // How much heavier than its approximation the statistic's tail may be.
  double floor = 0;     // Added to P(p < t) for every t, however small.
  bool calibrated = false;
};

// What small p-values mean, in a user's terms, by the side to which the statistics lean.
struct Symptoms {
  std::string either;
  std::string high = either;
  std::string low = either;
  std::string unmet = {};  // For p-values of 0 with no lean, where a precondition can fail.
};

struct RowSpec {
  std::string label;
  Tolerance tolerance;
  Symptoms symptoms;
};

// A count of heads in `trials` fair, independent tosses a sequence. It is added up over the run
// and judged once, which finds far smaller biases than judging each sequence does.
struct SumSpec {
  std::string name;
  std::uint64_t trials = 0;
};

// Where a test writes what it found in one sequence. A row left empty "does not apply".
struct Outcome {
  std::span<std::optional<PValue>> rows;
  std::span<std::uint64_t> sums;
  std::span<std::string> evidence = {};  // For a test on a span: each row's counts in words.
};

// A test set up for one sequence length. run() is called from many threads at once.
class Test {
 public:
  virtual ~Test() = default;
  [[nodiscard]] virtual std::vector<RowSpec> rows() const = 0;
  [[nodiscard]] virtual std::vector<SumSpec> sums() const { return {}; }
  // For a test on a span: what it needs to have all of its rows. With none it is skipped.
  [[nodiscard]] virtual std::string shortfall() const { return {}; }
  virtual void run(Sequence& sequence, Outcome outcome) const = 0;
};

struct Parameter {
  std::string name;
  int preset = 0;  // The default. Short sequences lower it, but not below `lowest_preset`.
  int lowest_preset = preset;
  int min = 0;
  int max = 0;
  int lowest_advised = min;
  int highest_advised = max;
};

// A test's size: the sequence length, and its parameter if it has one.
struct Shape {
  std::uint64_t bits = 0;
  int parameter = 0;
  // The rest is for a test on a span. The sample may be empty, and outlives the test.
  int word_bits = 0;
  const ValueSample* sample = nullptr;
  const std::function<void()>* carry_on = nullptr;  // Throws if the run is to end.
};

struct Lengths {
  std::uint64_t computable = 1;
  std::uint64_t advised = computable;
};

// A test's entry in the catalog.
struct TestKind {
  std::string name;
  std::string battery = "sp800-22";  // One that the catalog does not list runs by default.
  std::string section;
  std::string summary;
  std::optional<Parameter> parameter = std::nullopt;
  std::function<Lengths(int parameter)> lengths;
  std::function<std::unique_ptr<Test>(Shape)> make;
  // Bytes a thread, for a test that needs much more than the sequence itself.
  std::function<std::uint64_t(Shape)> memory = nullptr;
  int revision = 1;  // See Evidence::revision.
};

template <class T>
std::unique_ptr<Test> make_test(Shape shape) {
  return std::make_unique<T>(shape);
}

}  // namespace bitassay
