#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "bitassay/source.h"

namespace bitassay {

// A stream made from another, whose description and files it takes over.
template <class Base, class Inner>
class Adapter : public Base {
 public:
  explicit Adapter(std::unique_ptr<Inner> inner) : inner_(std::move(inner)) {
    this->info = inner_->info;
  }
  [[nodiscard]] std::vector<FileDigest> files() const override { return inner_->files(); }

 protected:
  [[nodiscard]] Inner& inner() const { return *inner_; }
  // Adds this step to the account of how the source was read.
  void describe_as(const std::string& step) {
    this->info.read_as += (this->info.read_as.empty() ? "" : ": ") + step;
  }

 private:
  std::unique_ptr<Inner> inner_;
};

}  // namespace bitassay
