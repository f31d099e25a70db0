#pragma once

#include "bitassay/source.h"

namespace bitassay {

// A source whose read() passes on another's bits unchanged, and takes note of them on the way.
class Tap : public Source {
 public:
  explicit Tap(Source& inner) : inner_(inner) { info = inner.info; }

  [[nodiscard]] std::vector<FileDigest> files() const override { return inner_.files(); }
  const ValueSample* keep_values(std::size_t count) override { return inner_.keep_values(count); }
  [[nodiscard]] const Law* law() const override { return inner_.law(); }
  void watch(const ValueWatcher& watcher) override { inner_.watch(watcher); }

 protected:
  [[nodiscard]] Source& inner() const { return inner_; }

 private:
  Source& inner_;
};

}  // namespace bitassay
